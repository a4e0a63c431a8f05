#include "shared.h"

std::vector<float> doubled_elsewhere(std::vector<float> values) {
  kerf::map(values, times<float>{1}, values);
  return doubled(values);
}
