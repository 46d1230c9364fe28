import math
from typing import Any

import numpy as np
from numba import njit, prange

RATE = 0.1
VOLATILITY = 0.2


@njit
def normal(x: float) -> float:
    return (1 + math.erf(x * math.sqrt(0.5))) / 2


@njit(parallel=True)
def price_options(price: Any, strike: Any, years: Any) -> tuple[Any, Any]:
    call = np.empty_like(price)
    put = np.empty_like(price)
    for i in prange(len(price)):
        deviation = VOLATILITY * math.sqrt(years[i])
        discounted = strike[i] * math.exp(-RATE * years[i])
        d1 = math.log(price[i] / discounted) / deviation + deviation / 2
        call[i] = price[i] * normal(d1) - discounted * normal(d1 - deviation)
        put[i] = call[i] - price[i] + discounted
    return call, put


def compute(xp: Any, parameters: dict[str, int], price: Any, strike: Any, years: Any) -> dict[str, Any]:
    call, put = price_options(price, strike, years)
    return {"call": call, "put": put}
