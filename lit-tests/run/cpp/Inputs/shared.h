#include <kerf.hpp>
#include <vector>

template <class T> struct times {
  T factor;
  T operator()(T v) const { return factor * v; }
};

inline std::vector<float> doubled(std::vector<float> values) {
  kerf::map(values, times<float>{2}, values);
  return values;
}

std::vector<float> doubled_elsewhere(std::vector<float> values);
