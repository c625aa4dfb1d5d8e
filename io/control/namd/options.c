/* The options and commands of NAMD 2 and 3. The details of a method do nothing while it is off. They are spelt out, so
 * that a misspelt switch is not taken for one. */
#include "io/control/namd/namd.h"
#include "io/control/rows.h"

/* clang-format off */
#define FEATURE(name, remedy, endings) REFUSED(name, OFF, remedy), DETAILS(name, endings)
#define OF_GRID "Volts Scale File Col ChargeCol PotFile Cont# VOff Lite CheckSize"

static const char no_solvent[] = "use explicit water, with PME on";
static const char no_bias[] = "remove it, or hold atoms with constraints on or extraBonds on";
static const char no_sampling[] = "remove it, for plain dynamics";
static const char use_pme[] = "write PME on, in a periodic cell";
static const char use_bussi[] = "write stochRescale on, with stochRescaleTemp and stochRescalePeriod, or langevin on";
static const char new_stage[] = "end the file before it, and go on in another, with --coordinates DIR/checkpoint.h5";
static const char use_gromacs[] = "give GROMACS's own .mdp, with --topology and --coordinates";

const ts_control_option ts_namd_options[] = {
    /* Commands */
    BUILT("run", NULL), BUILT("minimize", NULL), BUILT("reinitvels", NULL),
    PASSED("print"), PASSED("puts"), PASSED("startup"), PASSED("output"), PASSED("checkpoint"), PASSED("obsolete"),
    REFUSED("rescalevels", NULL, new_stage), REFUSED("reinitatoms", NULL, new_stage),
    REFUSED("revert", NULL, new_stage),
    REFUSED("reloadCharges", NULL, new_stage), REFUSED("move", NULL, "move the atoms in the coordinates' file"),
    REFUSED("moveallby", NULL, "move the atoms in the coordinates' file"),
    REFUSED("coorfile", NULL, "use tessera rerun for the energies of a trajectory's frames"),
    REFUSED("measure", NULL, "analyse the trajectory"), REFUSED("callback", NULL, "read energy.csv"),
    REFUSED("python", NULL, "write the values that it would give"), REFUSED("cv", NULL, no_bias),
    REFUSED("abort", NULL, "the file asks to stop here"),
    PASSED("replicaUniformPatchGrids"), REFUSED("replica*", NULL, no_sampling), REFUSED("myReplica", NULL, no_sampling),
    REFUSED("numReplicas", NULL, no_sampling),

    /* Input files */
    BUILT("structure", NULL), BUILT("coordinates", NULL), BUILT("binCoordinates", NULL),
    BUILT("velocities", NULL), BUILT("binVelocities", NULL), LISTED("parameters"), BUILT("paraTypeCharmm", "off"),
    REFUSED("paraTypeXplor", OFF, "name CHARMM's own parameter files, with paraTypeCharmm on"),
    BUILT("amber", "off"), BUILT("parmfile", NULL), BUILT("ambercoor", NULL), BUILT("readexclusions", "on"),
    BUILT("scnb", "2"), PASSED("oldParmReader"),
    REFUSED("gromacs", OFF, use_gromacs), PASSED("grotopfile"), PASSED("grocoorfile"),
    REFUSED("cwd", ". ./", "write the folder in each path"),
    REFUSED("useCompressedPsf", OFF, "name the plain .psf"), REFUSED("genCompressedPsf", OFF, "use the plain .psf"),
    REFUSED("usePluginIO", OFF, "name a .psf and a .pdb"),
    REFUSED("waterModel", "tip3 tip3p tip4 tip4p", "use a water model without Drude particles"), PASSED("lonePairs"),
    PASSED("ignoreMass"),

    /* The cell */
    BUILT("cellBasisVector1", "0 0 0"), BUILT("cellBasisVector2", "0 0 0"), BUILT("cellBasisVector3", "0 0 0"),
    BUILT("cellOrigin", "0 0 0"), BUILT("extendedSystem", NULL),

    /* Pair forces */
    BUILT("cutoff", NULL), BUILT("switching", "on"), BUILT("switchdist", NULL), BUILT("vdwForceSwitching", "off"),
    BUILT("exclude", NULL), BUILT("1-4scaling", "1"), RENAMED("oneFourScaling", "1-4scaling"),
    BUILT("dielectric", "1"), BUILT("vdwGeometricSigma", "off"), BUILT("LJcorrection", "off"),
    RENAMED("LJcorrectionAlt", "LJcorrection"), BUILT("PME", "off"),
    REFUSED("nonbondedScaling", "1", "remove it; forces.lj_scale scales the Lennard-Jones forces alone"),
    REFUSED("limitDist", "0", "remove it; a minimisation copes with overlapping atoms"),
    REFUSED("FullDirect", OFF, "for all pairs in vacuum, write switching off and a cutoff past the molecule's size"),
    FEATURE("MSM", use_pme, "Quality Approx Split Levels GridSpacing Padding xmin xmax ymin ymax zmin zmax BlockSize* "
                            "Serial"),
    FEATURE("FMM", use_pme, "Levels Padding"), FEATURE("FMA", use_pme, "Levels Mp FFT FFTBlock Frequency Theta"),
    FEATURE("LJPME", "write LJcorrection on", "Tolerance InterpOrder Grid* Serial*"),
    FEATURE("GBIS", no_solvent, "Delta Beta Gamma"), REFUSED("GBISSer", OFF, no_solvent),
    REFUSED("SASA", OFF, no_solvent), PASSED("solventDielectric"),
    PASSED("intrinsicRadiusOffset"), PASSED("ionConcentration"), PASSED("alphaCutoff"), PASSED("alphaMax"),
    PASSED("fsMax"), PASSED("surfaceTension"),
    FEATURE("drude", "use an additive force field", "Temp Damping NbTholeCut HardWall BondLen BondConst"),
    REFUSED("martiniSwitching", OFF, use_gromacs),
    PASSED("martiniDielAllow"), REFUSED("cosAngles", OFF, use_gromacs), REFUSED("GromacsPair", OFF, use_gromacs),
    REFUSED("GoForcesOn", OFF, use_gromacs), PASSED("GoParameters"), PASSED("GoCoordinates"), PASSED("GoMethod"),
    FEATURE("tabulatedEnergies", NULL, "File"), PASSED("tableInterpType"), REFUSED("hbonds", OFF, NULL),
    DETAILS("hb", "Antecedents AAexp HAexp DistAexp DistRexp Cutoff* OnAngle OffAngle OnDist OffDist"),

    /* Restraints and outside forces */
    BUILT("constraints", "off"), BUILT("consexp", "2"), BUILT("consref", NULL), BUILT("conskfile", NULL),
    BUILT("conskcol", NULL), BUILT("constraintScaling", "1"), BUILT("selectConstraints", "off"),
    BUILT("selectConstrX", "off"), BUILT("selectConstrY", "off"), BUILT("selectConstrZ", "off"),
    REFUSED("sphericalConstraints", OFF, "use selectConstraints"), PASSED("sphericalConstrCenter"),
    REFUSED("movingConstraints", OFF, "hold the atoms to a reference that stays"), PASSED("movingConsVel"),
    REFUSED("rotConstraints", OFF, "hold the atoms to a reference that stays"),
    DETAILS("rotCons", "Axis Pivot Vel"),
    BUILT("fixedAtoms", "off"), BUILT("fixedAtomsFile", NULL), BUILT("fixedAtomsCol", "O"),
    PASSED("fixedAtomsForces"), PASSED("fixedAtomsForceOutput"),
    BUILT("extraBonds", "off"), LISTED("extraBondsFile"), BUILT("extraBondsCosAngles", "on"),
    BUILT("eFieldOn", "off"), BUILT("eField", NULL), BUILT("eFieldFreq", "0"), BUILT("eFieldPhase", "0"),
    BUILT("eFieldNormalized", "off"),
    FEATURE("colvars", "write colvars off. To hold lipids' heads in their planes, as CHARMM-GUI does with it, add "
                       "--set 'restraints.heads.atoms=name P' --set restraints.heads.axes=z "
                       "--set 'restraints.heads.k=5 kcal/mol/A^2'", "Config Input"),
    FEATURE("plumed", no_bias, "File"), FEATURE("SMD", no_bias, "Vel Dir k k2 File OutputFreq"),
    FEATURE("TMD", no_bias, "k File File2 DiffRMSD OutputFreq FirstStep LastStep InitialRMSD FinalRMSD"),
    FEATURE("tclForces", no_bias, "Script"), FEATURE("tclBC", no_bias, "Script Args"),
    FEATURE("miscForces", no_bias, "Script"), FEATURE("freeEnergy", no_bias, "Config"),
    FEATURE("gridforce", no_bias, OF_GRID), FEATURE("mgridforce", no_bias, OF_GRID),
    FEATURE("sphericalBC", no_bias, "Center r# k# exp#"),
    FEATURE("cylindricalBC", no_bias, "Center Axis r# l# k# exp#"),
    REFUSED("symmetryRestraints", OFF, no_bias),
    DETAILS("symmetry", "k kFile ScaleForces File MatrixFile First* Last*"),
    REFUSED("groupRestraints", OFF, no_bias), DETAILS("groupRes", "Center K Exp UseMagnitude X Y Z"),
    PASSED("group#File"), PASSED("group#List"), PASSED("group1RefPos"),
    REFUSED("constantForce", OFF, no_bias), DETAILS("consForce", "File Scaling"),
    REFUSED("consTorqueOn", OFF, no_bias), DETAILS("consTorque", "File Col AxisFile PivotFile GlobVal ValFile ValCol"),
    REFUSED("movDragOn", OFF, no_bias), DETAILS("movDrag", "File Col GlobVel VelFile"),
    REFUSED("rotDragOn", OFF, no_bias), DETAILS("rotDrag", "File Col AxisFile PivotFile GlobVel VelFile VelCol"),
    REFUSED("stirOn", OFF, no_bias), DETAILS("stir", "Filename redAtomsCol StartingTheta K Vel Axis Pivot"),
    FEATURE("extForces", no_bias, "Command"), PASSED("extCoordFilename"), PASSED("extForceFilename"),
    REFUSED("QMForces", OFF, NULL),
    DETAILS("QM", "Software ExecPath Charge* Column BaseDir ConfigLine ParamPDB PrepProc SecProc Mult LinkElement "
                  "ReplaceAll PCStride NoPntChrg ElecEmbed VdWParams Bond* EnergyStride OutStride PositionOutStride "
                  "SimsPerNode Switching* PointChargeScheme CustomPC* LiveSolventSel LSS* CSMD*"),
    REFUSED("IMDon", OFF, "remove it, and look at the trajectory"),
    DETAILS("IMD", "version port freq wait ignore* send* wrapPositions"), DETAILS("globalMaster", "Frequency S*"),

    /* Other ways of sampling */
    FEATURE("alch", no_sampling, "Lambda* File Col OutFreq OutFile Vdw* WCA Elec* Rep* Disp* Bond* Decouple Type "
                                 "SwitchType EquilSteps EnsembleAvg FepW* FepElecOn"),
    FEATURE("fep", no_sampling, "File Col OutFreq OutFile EquilSteps Vdw* Elec*"),
    REFUSED("thermInt", OFF, no_sampling), PASSED("singleTopology"),
    PASSED("sdBondScaling"), PASSED("unperturbedBondFile"),
    FEATURE("les", no_sampling, "Factor File Col ReduceTemp ReduceMass"),
    FEATURE("soluteScaling", no_sampling, "Factor* File Col All"),
    FEATURE("accelMD", no_sampling, "FirstStep LastStep OutFreq dihe DebugOn E alpha dual TE Talpha G GiE GcMD* GEqui* "
                                    "GStatWindow GSigma* GRes*"),
    REFUSED("adaptTempMD", OFF, no_sampling),
    DETAILS("adaptTemp", "FirstStep LastStep OutFreq Freq Debug Tmin Tmax Bins Dt AutoDt Cgamma Langevin Rescaling "
                         "InFile Restart* Random"),
    REFUSED("dihedral", OFF, no_sampling), FEATURE("COLD", no_sampling, "Temp Rate"),
    FEATURE("pairInteraction", NULL, "File Col Group# Self"),
    REFUSED("commOnly", OFF, NULL), REFUSED("test", OFF, NULL),

    /* Steps */
    BUILT("timestep", "1"), BUILT("numsteps", "0"), BUILT("firsttimestep", "0"), BUILT("rigidBonds", "none"),
    BUILT("temperature", NULL), BUILT("seed", NULL), BUILT("COMmotion", "off"), BUILT("zeroMomentum", "off"),
    BUILT("minimization", "off"), BUILT("velocityQuenching", "off"),
    STOOD_IN("nonbondedFreq", "1", "pair forces at every step"),
    STOOD_IN("fullElectFrequency", "1", "PME at every step"),

    /* Thermostats */
    BUILT("langevin", "off"), BUILT("langevinTemp", NULL), BUILT("langevinDamping", NULL),
    BUILT("langevinHydrogen", "on"),
    BUILT("langevinFile", NULL), BUILT("langevinCol", NULL), PASSED("langevinBAOAB"),
    BUILT("stochRescale", "off"), BUILT("stochRescaleTemp", NULL), BUILT("stochRescalePeriod", NULL),
    PASSED("stochRescaleFreq"), PASSED("stochRescaleHeat"), BUILT("rescaleFreq", "0"), BUILT("rescaleTemp", NULL),
    BUILT("reassignFreq", "0"), BUILT("reassignTemp", NULL), BUILT("reassignIncr", "0"), BUILT("reassignHold", "0"),
    FEATURE("tCouple", use_bussi, "Temp File Col"), FEATURE("loweAndersen", use_bussi, "Temp Rate Cutoff"),
    FEATURE("multigrator", "write stochRescale on and langevinPiston on", "Pressure* Temperature* NoseHoover*"),

    /* Barostats */
    BUILT("langevinPiston", "off"), BUILT("langevinPistonTarget", NULL), BUILT("langevinPistonPeriod", NULL),
    BUILT("langevinPistonTemp", NULL), PASSED("langevinPistonDecay"), PASSED("langevinPistonBarrier"),
    PASSED("strainRate"),
    BUILT("BerendsenPressure", "off"), BUILT("BerendsenPressureTarget", NULL),
    BUILT("BerendsenPressureCompressibility", NULL), BUILT("BerendsenPressureRelaxationTime", NULL),
    PASSED("BerendsenPressureFreq"), BUILT("monteCarloPressure", "off"), BUILT("monteCarloPressureTarget", NULL),
    BUILT("monteCarloTemp", NULL), DETAILS("monteCarlo", "AcceptanceRate MaxVolume AdjustmentFreq PressureFreq"),
    BUILT("useFlexibleCell", "off"),
    BUILT("useConstantRatio", "off"), BUILT("useConstantArea", "off"), BUILT("surfaceTensionTarget", "0"),
    BUILT("fixCellDims", "off"), BUILT("fixCellDimX", "off"), BUILT("fixCellDimY", "off"), BUILT("fixCellDimZ", "off"),
    PASSED("useGroupPressure"), FEATURE("excludeFromPressure", NULL, "File Col"),

    /* Output */
    BUILT("outputName", NULL), BUILT("binaryOutput", "on"), BUILT("outputEnergies", "1"), BUILT("restartFreq", "0"),
    BUILT("DCDfreq", "0"), BUILT("DCDfile", NULL), BUILT("wrapAll", "off"), BUILT("wrapWater", "off"),
    BUILT("velDCDfreq", "0"), BUILT("velDCDfile", NULL), BUILT("forceDCDfreq", "0"), BUILT("forceDCDfile", NULL),
    PASSED("wrapNearest"), PASSED("DCDunitCell"), PASSED("DCDselection*"),
    PASSED("XSTfreq"), PASSED("XSTfile"), PASSED("restartName"), PASSED("restartSaveDCD"),
    REFUSED("restartSave", OFF, "remove it, and keep positions and velocities with DCDfreq and velDCDfreq"),
    PASSED("binaryRestart"), PASSED("outputTiming"), PASSED("outputPressure"), PASSED("outputMomenta"),
    PASSED("outputPairlists"), PASSED("outputCudaTiming"), PASSED("outputEnergiesPrecision"),
    PASSED("outputPerformance"), PASSED("outputPatchDetails"), PASSED("outputMaps"), PASSED("computeEnergies"),
    PASSED("mergeCrossterms"), PASSED("pressureProfile*"), PASSED("auxFile"), PASSED("printBadContacts"),
    PASSED("printExclusions"), PASSED("movingAverageWindowSize"), PASSED("crashOutputFlag"), PASSED("crashFile"),

    /* NAMD's own lists, meshes, solvers and hardware */
    PASSED("stepsPerCycle"), PASSED("pairlistDist"), PASSED("pairlistsPerCycle"), PASSED("pairlistMinProcs"),
    PASSED("pairlistShrink"), PASSED("pairlistGrow"), PASSED("pairlistTrigger"), PASSED("margin"), PASSED("splitPatch"),
    PASSED("hgroupCutoff"), PASSED("MTSAlgorithm"), PASSED("longSplitting"), PASSED("molly*"), PASSED("rigidTolerance"),
    PASSED("rigidIterations"), PASSED("rigidDieOnError"), PASSED("useSettle"), PASSED("mshakeOn"), PASSED("lincsOn"),
    DETAILS("PME", "Tolerance InterpOrder Grid* Processors Min* Pencils* SendOrder Barrier Offload"),
    PASSED("usePME*"), PASSED("useDPME"), PASSED("FFTW*"), PASSED("minTinyStep"), PASSED("minBabyStep"),
    PASSED("minLineGoal"), PASSED("minVerbose"), PASSED("maximumMove"), PASSED("zeroMomentumAlt"),
    PASSED("ldb*"), PASSED("firstLdbStep"), PASSED("lastLdbStep"), PASSED("hybridGroupSize"), PASSED("twoAway*"),
    PASSED("noPatchesOn*"), PASSED("maxPatches"), PASSED("minAtomsPerPatch"), PASSED("maxSelfPart"),
    PASSED("maxPairPart"), PASSED("numAtomsSelf*"), PASSED("numAtomsPair*"), PASSED("maxExclusionFlags"),
    PASSED("proxy*"),
    PASSED("numInputProcs"), PASSED("numOutputProcs"), PASSED("numOutputWriters"), PASSED("useCkLoop"),
    PASSED("useAVXTiles"), PASSED("CUDA*"), PASSED("useCUDA*"), PASSED("bondedCUDA"), PASSED("GPU*"), PASSED("useGPU*"),
    PASSED("bondedGPU"), PASSED("SOAintegrate"), PASSED("DeviceMigration"), PASSED("UpdateAtomMap"), PASSED("nsPerDay"),
    PASSED("benchmarkTime"), PASSED("benchTimestep"), PASSED("traceStartStep"), PASSED("numTraceSteps"),
    PASSED("beginEvent*"), PASSED("endEvent*"), PASSED("mic_*"), PASSED("staticAtomAssignment"),
    PASSED("disableTopology"), PASSED("verboseTopology"), PASSED("computeMapFile"), PASSED("storeComputeMap"),
    PASSED("loadComputeMap"),
    {0},
};
/* clang-format on */
