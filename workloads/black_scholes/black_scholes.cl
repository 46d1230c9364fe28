FUNCTION Real cumulative_normal(Real x) { return (1 + erf(x * (Real)0.7071067811865476)) / 2; }

KERNEL(THREADS) price_options(ARRAY(prices), ARRAY(strikes), ARRAY(years), ARRAY(calls), ARRAY(puts)) {
  const Real rate = (Real)0.1, volatility = (Real)0.2;
  FOR_EACH(i, OPTIONS) {
    const Real price = at(prices, i), term = at(years, i);
    const Real deviation = volatility * sqrt(term);
    const Real discounted = at(strikes, i) * exp(-rate * term);
    const Real d1 = log(price / discounted) / deviation + deviation / 2;
    const Real call = price * cumulative_normal(d1) - discounted * cumulative_normal(d1 - deviation);
    at(calls, i) = call;
    at(puts, i) = call - price + discounted;
  }
}
