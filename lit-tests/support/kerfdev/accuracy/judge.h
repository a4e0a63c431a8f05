// Compares results with the C library's functions of `long double`. A function's float form has an even number, and its
// double form the next.
#include <stddef.h>

int function_count(void);
const char *function_name(int which);

// Special values in all pairs, and then numbers of every size and near the places where formulas go wrong.
void make_arguments(int which, size_t n, void *x, void *y);

// Prints the largest error. An infinity, a NaN or a zero of the wrong kind or sign counts as an infinite one.
int is_within_bound(int which, size_t n, const void *x, const void *y, const void *results);

// Bit for bit, except that all NaNs are alike.
int are_same(int which, size_t n, const void *one, const void *other);
