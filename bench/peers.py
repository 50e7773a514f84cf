"""The work on doubles in JAX. Usage: peers.py NAME RESULT_FILE INPUT_FILE...

Prints the seconds for one call, leaving out compilation and the copying of inputs.
"""
import sys
import timeit

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


def collatz(start):
    def step(state):
        n, k = state
        return jnp.where(n % 2 == 0, n / 2, 3 * n + 1), k + 1

    return jax.lax.while_loop(lambda state: state[0] != 1, step, (start, 0.0))[1]


def log_sum_exp(row):
    top = row.max()
    return top + jnp.log(jnp.exp(row - top).sum())


def scan(x):
    def step(level, value):
        level = 0.9 * level + 0.1 * value
        return level, level

    return jnp.concatenate([x[:1], jax.lax.scan(step, x[0], x[1:])[1]])


WORK = {
    "polynomial": jax.vmap(lambda a, b: 2 * a + 3 * b - a * b),
    "branch": jax.vmap(lambda a, b: jnp.where(a > b, a * a + b, jnp.sqrt(b) - a)),
    "collatz": jax.vmap(collatz),
    "log_sum_exp": lambda flat: jax.vmap(log_sum_exp)(flat.reshape(-1, 10)),
    "likelihood": lambda y, eta: (y * eta - jnp.log1p(jnp.exp(eta))).sum(),
    "scan": scan,
}

name, result, *inputs = sys.argv[1:]
work = jax.jit(WORK[name])
arrays = [jnp.asarray(np.fromfile(file)) for file in inputs]
np.asarray(work(*arrays)).tofile(result)
timer = timeit.Timer(lambda: work(*arrays).block_until_ready())
times = timer.autorange()[0]
print(np.median(timer.repeat(3, times)) / times)
