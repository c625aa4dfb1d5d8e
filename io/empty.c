typedef int ts_empty_io;
