# For R_MAKEVARS_USER: every warning is an error, and ccache spares repeated builds. R's registration
# of routines needs the cast between function types.
CC := ccache $(CC)
CFLAGS = -O2 -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wvla -Wno-cast-function-type -Werror
