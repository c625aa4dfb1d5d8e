typedef int ts_empty_run;
