export const EXIT_USAGE = 2;
/** EX_SOFTWARE of sysexits.h. Node's own 1 would read as a verdict of "violated". */
export const EXIT_INTERNAL_ERROR = 70;
