import importlib
from typing import Any

RATE = 0.1
VOLATILITY = 0.2


def compute(xp: Any, parameters: dict[str, int], price: Any, strike: Any, years: Any) -> dict[str, Any]:
    normal = importlib.import_module("cupyx.scipy.special" if xp.__name__ == "cupy" else "scipy.special").ndtr
    deviation = VOLATILITY * xp.sqrt(years)
    discounted = strike * xp.exp(-RATE * years)
    d1 = xp.log(price / discounted) / deviation + deviation / 2
    call = price * normal(d1) - discounted * normal(d1 - deviation)
    return {"call": call, "put": call - price + discounted}
