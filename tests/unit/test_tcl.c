#include "io/formats/lines.h"
#include "io/formats/tcl/tcl.h"
#include "io/formats/text.h"
#include "tests/unit/input_fixture.h"

static char heard[1024];

/* Notes each command as its line and its words after the first. */
static ts_status hear(void *context, const ts_tcl_command *command, const char **result, ts_error *err)
{
    (void)context, (void)err;
    if (strcmp(command->word[0], "open") == 0)
        return TS_OK;
    ts_append_text(heard, sizeof heard, "%ld", command->origin.line);
    for (int w = 1; w < command->count; w++)
        ts_append_text(heard, sizeof heard, "<%s>", command->word[w]);
    *result = "said";
    return TS_OK;
}

static ts_status run(const char *script)
{
    error = (ts_error){0};
    *heard = '\0';
    write_file("md.namd", script);
    return ts_tcl_run_file("md.namd", hear, NULL, &error);
}

static void words_are_quoted_and_substituted_as_in_tcl(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"set a 1; say $a ${a}b $a.c \"$a $a\" {$a [x]} \\$a $", "1<1><1b><1.c><1 1><$a [x]><$a><$>"},
        {"set a {x y}\nsay $a$a [set a] $::a", "2<x yx y><x y><x y>"},
        {"# say 1 {\\\nsay 2\nsay 3 ;# say 4\nsay 5 # 6", "3<3>4<5><#><6>"},
        {"say a \\\n   b \"c\\\n   d\"\nsay {e {f}\n} \"\" g\"h a]", "1<a><b><c d>4<e {f}\n><><g\"h><a]>"},
        {"say [say [expr 1 + [set b 2]]]", "1<3>1<said>"},
        {TS_BYTE_ORDER_MARK "set\ta\t1\r\n\r\nsay $a\r\n", "3<1>"},
        {" SET BOXTYPE = RECT\nsay $boxtype", "2<rect>"},
        {"proc unused {} {\n exec x\n}\nsay 1\nif 1 exit\nsay 2", "4<1>"},
        {"if {0} {\n say 1\n} elseif {2 > 1} then {\n say 2\n} elseif {$unset} {} else {\n say 3\n}\nsay 4",
         "4<2>8<4>"},
        {"set a off\nif $a {say 1} {say 2}\nif {!$a} {say 3}", "2<2>3<3>"},
        {"for {set t 5} {$t <= 15} {incr t 5} {\n say $t\n}\nsay $t", "2<5>2<10>2<15>4<20>"},
        {"set n 2; while {$n} {say [incr n -1]}; foreach a {x\ny} {say $a}", "1<1>1<0>2<x>2<y>"},
        {"set a 1; set b 2\nproc f {a} {\n set b [expr $a + $::b]; say $b\n}\nf 5; say $a $b", "3<7>5<1><2>"},
        {"proc f n {foreach k {1 2 3} {if {$k == $n} {return $k$k}}; expr 0}; say [f 2] [f 4]", "1<22><0>"},
        {"say [lindex {a  b c} 1] [lindex {a b} 2] [lindex a -1]", "1<b><><>"},
        {"#a\n\nset f [open md.namd]; say [gets $f] [gets $f x] $x; gets $f; say [gets $f x]; close $f",
         "3<#a><0><>3<-1>"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        assert_read(run(cases[c][0]));
        assert_string_equal(heard, cases[c][1]);
    }
}

static void expressions_give_what_tcl_gives(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"7 / 2", "3"},
        {"-7 / 2", "-4"},
        {"-7 % 3", "2"},
        {"7 / 2.", "3.5"},
        {"2 * 1.5", "3.0"},
        {"1e3", "1000.0"},
        {"0.1 + 0.2", "0.30000000000000004"},
        {"1 + 2 * 3 ** 2 ** 2 - 4 - 1", "158"},
        {"-2 ** 2", "4"},
        {"2 ** -1", "0"},
        {"010 + 0x10", "24"},
        {"$a / 2 * sqrt(4)", "32.0"},
        {"int(-2.7) + round(2.5) + abs(-1)", "2"},
        {"max(1, 2.5, 2) + min(3, floor(4.5))", "5.5"},
        {"$shape == \"hexa\" && $a >= 33.0", "1"},
        {"$a eq \"33.0\" || $shape ne {hexa}", "0"},
        {"$a > 40 ? [say 1] : $a < 1 ? 1 / 0 : true", "true"},
        {"0 && [say 1] || 1 || $unset", "1"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        char script[256], expected[64];
        snprintf(script, sizeof script, "set a 33; set shape hexa; say [expr {%s}]", cases[c][0]);
        snprintf(expected, sizeof expected, "1<%s>", cases[c][1]);
        assert_read(run(script));
        assert_string_equal(heard, expected);
    }
}

static void a_sourced_file_shares_variables_and_has_its_own_lines(void **state)
{
    (void)state;
    write_file("part.tcl", "\n\nsay $a\nset b 2");
    assert_read(run("set a 1\nsource part.tcl\nsay $b"));
    assert_string_equal(heard, "3<1>3<2>");
    assert_refused(run("source part.tcl"), "part.tcl:3: the variable a has no value");
    unlink("part.tcl");
}

static void what_is_not_read_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nif {1} {\nsay 1", "md.namd:2: the { on this line is never closed"},
        {"say \"a\nb", "md.namd:1: the \" on this line"},
        {"say [set a 1", "the [ on this line"},
        {"if {1}{say 1}", "more follows a closing }"},
        {"if {1} {\n}\nelse {}", "md.namd:3: else begins a line"},
        {"if {1}\n{}", "cannot read this if"},
        {"if {1} {\n\n switch {} {}\n}", "md.namd:3: Tcl's switch is not read"},
        {"proc run {} {}\nrun 5", "md.namd:2: the proc run is read with one value for each parameter"},
        {"set a 1; proc f {} {\nsay $a}\nf", "md.namd:2: the variable a has no value"},
        {"for {} {} {}", "cannot read this for"},
        {"foreach {a b} {1 2} {}", "one variable"},
        {"foreach a {{1 2} 3} {}", "only as plain words"},
        {"set a 1.5; incr a", "incr takes whole numbers"},
        {"lindex {1 2} end", "a number from 0"},
        {"return", "only within a proc"},
        {"open made w", "open only reads a file"},
        {"open |ls", "open only reads a file"},
        {"set f [open md.namd]; close $f; gets $f", "file0 is no open file"},
        {"set a 1 # one", "begin a comment after it with ;#"},
        {"say $env(HOME)", "$env(...) is an array's element"},
        {"if {hexa == 1} {}", "cannot be read at 'hexa == 1'"},
        {"if {\"hexa\"} {}", "neither true nor false"},
        {"expr 1 +", "ends too early"},
        {"expr 1 / 0", "/ has no result"},
        {"expr 2 ** 64", "** has no result"},
        {"expr sqrt(-1)", "sqrt has no result"},
        {"expr rand()", "no function rand"},
        {"source absent", "md.namd:1: cannot open absent"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(run(cases[c][0]), cases[c][1]);
}

static ts_status run_repeated(const char *start, const char *piece, int times)
{
    char script[8192];
    snprintf(script, sizeof script, "%s", start);
    while (times-- > 0)
        ts_append_text(script, sizeof script, "%s", piece);
    return run(script);
}

static void depth_files_and_text_are_bounded(void **state)
{
    (void)state;
    write_file("e", "");
    assert_refused(run("source md.namd"), "nested more than 64 deep");
    assert_refused(run("set a {[expr $a]}; expr $a"), "nested more than 64 deep");
    assert_refused(run_repeated("expr ", "(", 100), "nested more than 64 deep");
    assert_refused(run_repeated("expr ", "-", 100), "nested more than 64 deep");
    assert_read(run_repeated("", "source e\n", 255));
    assert_refused(run_repeated("", "source e\n", 256), "more than 256 files");
    assert_refused(run_repeated("say", " a", 128), "more than 128 words");
    assert_refused(run_repeated("set a x\n", "set a $a$a\n", 40), "more than 16 MiB");
    assert_refused(run("while 1 {}"), "more than 16 MiB");
    assert_refused(run("proc f {} f; f"), "nested more than 64 deep");
    unlink("e");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_quoted_and_substituted_as_in_tcl),
        cmocka_unit_test(expressions_give_what_tcl_gives),
        cmocka_unit_test(a_sourced_file_shares_variables_and_has_its_own_lines),
        cmocka_unit_test(what_is_not_read_is_refused_with_its_line),
        cmocka_unit_test(depth_files_and_text_are_bounded),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
