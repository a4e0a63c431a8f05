// The price of a European call, from three numbers between 0 and 1. It is also compiled as CUDA.
#ifndef ON_DEVICE
#define ON_DEVICE
#endif

#define RATE 0.02f
#define VOLATILITY 0.3f

ON_DEVICE static float normal_cdf(float d) { return 0.5f + 0.5f * erff(d * 0.70710678f); }

ON_DEVICE static float call_price(float a, float b, float c) {
  float spot = 5 + 25 * a, strike = 1 + 99 * b, years = 0.25f + 9 * c, spread = VOLATILITY * sqrtf(years);
  float d1 = (logf(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread, d2 = d1 - spread;
  return spot * normal_cdf(d1) - strike * expf(-RATE * years) * normal_cdf(d2);
}
