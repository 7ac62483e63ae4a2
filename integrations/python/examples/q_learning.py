"""Train tabular Q-learning on a slippery lake, and compare what it learns with the exact optimum."""

import numpy as np

import roomwalk
from roomwalk.gym import Env

LAKE = [{"grid": ["SFFF", "FHFH", "FFFH", "HFFG"]}]
GAMMA = 0.99  # This is the discount of the rule.
EPISODES = 20_000

env = Env("slippery-lake", LAKE, observation="state", max_steps=500)
random = np.random.default_rng(1)
state, _ = env.reset(seed=1)
# Hopeful first guesses make the learner try every action.
q = np.ones((env.observation_space.n, 4))  # type: ignore[attr-defined]
visits = np.zeros_like(q)

for _episode in range(EPISODES):
    state, _ = env.reset()
    terminated = truncated = False
    while not (terminated or truncated):
        action = random.integers(4) if random.random() < 0.3 else q[state].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward + (0 if terminated else GAMMA * q[after].max())
        visits[state, action] += 1
        q[state, action] += (target - q[state, action]) * 100 / (100 + visits[state, action])
        state = after

returns = np.zeros(3000)
for episode in range(len(returns)):
    state, _ = env.reset()
    weight, terminated, truncated = 1.0, False, False
    while not (terminated or truncated):
        state, reward, terminated, truncated, _ = env.step(q[state].argmax())
        returns[episode] += weight * reward
        weight *= GAMMA

[exact] = roomwalk.evaluate("slippery-lake", LAKE, columns=["value"])
print(f"learnt policy: {returns.mean():.3f} ± {returns.std() / len(returns) ** 0.5:.3f}")
print(f"best possible: {exact['value']:.3f}")
