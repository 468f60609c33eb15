"""Three explicit ways to advance masses on springs."""

from collections.abc import Callable

from ...base.arrays import Floats

Rate = Callable[[Floats], Floats]  # a state → how fast it changes


def _euler(rate: Rate, state: Floats, dt: float) -> Floats:
    return state + dt * rate(state)


def _midpoint(rate: Rate, state: Floats, dt: float) -> Floats:
    return state + dt * rate(state + dt / 2 * rate(state))


def _runge_kutta(rate: Rate, state: Floats, dt: float) -> Floats:
    first = rate(state)
    second = rate(state + dt / 2 * first)
    third = rate(state + dt / 2 * second)
    return state + dt / 6 * (first + 2 * (second + third) + rate(state + dt * third))


# Each with a step at which the skin's stiffest springs are stable.
INTEGRATORS = {"euler": (_euler, 0.05), "midpoint": (_midpoint, 0.18), "runge-kutta": (_runge_kutta, 0.5)}
