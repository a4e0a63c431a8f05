// Each mistake with kerf.hpp gives one error, which says what is wrong.
// RUN: not %clang -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
#include <kerf.hpp>
#include <list>
#include <vector>

struct pixel {
  int r, g;
};

float plain(float v) { return v; }

void mistakes(std::vector<float> &out, const std::vector<float> &in, std::list<float> &linked) {
  // CHECK-DAG: error: {{.*}}kerf: a function cannot be called with the elements that it gets
  kerf::map(out, [](pixel p) { return p.r; }, in);
  // CHECK-DAG: error: {{.*}}must convert to the output's elements
  kerf::map(out, [](float) { return pixel{}; }, in);
  // CHECK-DAG: error: {{.*}}kerf: the output is const
  kerf::map(in, [](float v) { return v; }, in);
  // CHECK-DAG: error: {{.*}}kerf: an array must have data() and size()
  kerf::map(out, [](float v) { return v; }, linked);
  // CHECK-DAG: error: {{.*}}capture a container by its data()
  kerf::map(out, [in](float v) { return v + in[0]; }, in);
  // CHECK-DAG: error: {{.*}}wrap a plain function in a lambda
  kerf::map(out, plain, in);
  // CHECK-DAG: error: {{.*}}kerf: an accumulator changes its first parameter
  kerf::reduce(0.0f, [](float sum, float v) { return sum + v; }, in);
  // CHECK-DAG: error: {{.*}}kerf: an accumulator changes its first parameter
  kerf::reduce(0.0f, [](float sum, float v) { sum += v; }, in);
  // CHECK-DAG: error: {{.*}}kerf: an accumulator changes its first parameter
  kerf::reduce(0.0f, [](auto sum, float v) { sum += v; }, in);
}
