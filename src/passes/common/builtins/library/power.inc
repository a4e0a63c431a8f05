// libclc's powers of doubles keep the result's exponent in an int, which overflows for results far out of range.

BUILTIN double __pow(double x, double y);
BUILTIN double __powr(double x, double y);
BUILTIN double __pown(double x, int y);

// Zero or infinity in place of a base whose power is certain to be one of those. The estimate of the logarithm is
// never too large, and at most 745 times too small, which leaves the other exponents well within an int.
HELPER double saturated_base(double x, double y) {
  double logarithm = (fabs(x) - 1) / fmax(fabs(x), 1.0);
  return fabs(y * logarithm) > 1000 ? copysign(fabs(x) > 1 ? INFINITY : 0.0, x) : x;
}

BUILTIN double pow(double x, double y) { return __pow(x < 0 && y != floor(y) ? x : saturated_base(x, y), y); }
BUILTIN double powr(double x, double y) { return __powr(x < 0 ? x : saturated_base(x, y), y); }
BUILTIN double pown(double x, int y) { return __pown(saturated_base(x, y), y); }
