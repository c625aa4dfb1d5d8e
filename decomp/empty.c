typedef int ts_empty_decomp;
