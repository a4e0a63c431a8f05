// Selection, for integer and real T alike.

BUILTIN T bitselect(T x, T y, T mask) { return AS(T, (U)(AS(U, x) ^ ((AS(U, x) ^ AS(U, y)) & AS(U, mask)))); }
BUILTIN T select(T x, T y, S condition) { return condition ? y : x; }
BUILTIN T select(T x, T y, U condition) { return condition ? y : x; }

// One lane of `select` on vectors, which looks only at the top bit.
BUILTIN T __select_lane(T x, T y, S condition) { return condition < 0 ? y : x; }
BUILTIN T __select_lane(T x, T y, U condition) { return (S)condition < 0 ? y : x; }
