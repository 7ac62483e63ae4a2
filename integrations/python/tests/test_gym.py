import runpy
from pathlib import Path

import gymnasium
import minigrid
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import roomwalk
from roomwalk.gym import Env, VectorEnv

gymnasium.register_envs(minigrid)
ROOT = Path(__file__).parents[3]
EXAMPLE = runpy.run_path(str(ROOT / "integrations/python/examples/minigrid_rooms.py"))
LEVELS = ["DoorKey-5x5", "DoorKey-8x8", "MultiRoom-N4-S5", "LavaCrossingS9N2"]
TWO = [{"grid": "S.G"}, {"grid": "S#/../.G"}]


def levels(name, count):
    env = gymnasium.make(next(key for key in reversed(gymnasium.registry) if key.startswith(f"MiniGrid-{name}-v")))
    for seed in range(count):
        env.reset(seed=seed)
        yield env, EXAMPLE["room_of"](env)


@pytest.mark.parametrize("name", LEVELS)
def test_the_rules_plans_earn_minigrids_reward(name):
    for theirs, room in levels(name, 15):
        [row] = roomwalk.evaluate("minigrid", [room], columns=["path"])
        steps = [theirs.step(theirs.unwrapped.actions[label]) for label in row["path"].split()]
        assert [terminated for _, _, terminated, _, _ in steps] == [False] * (row["steps"] - 1) + [True]
        assert steps[-1][1] > 0


def assert_same_state(level, ours, observation):
    planes = dict(zip(ours.plane_names, observation["planes"], strict=True))
    assert np.argwhere(planes["agent"]).tolist() == [list(level.agent_pos[::-1])]
    assert observation["heading"] == (level.agent_dir + 1) % 4
    assert observation["vars"][0] == (EXAMPLE["COLOURS"].index(level.carrying.color) if level.carrying else -1)
    things = {(y, x): thing for x in range(level.width) for y in range(level.height) if (thing := level.grid.get(x, y))}
    wanted = {colour: lambda thing, c=colour: thing.type == "key" and thing.color == c for colour in EXAMPLE["COLOURS"]}
    wanted["open"] = lambda thing: thing.type == "door" and thing.is_open
    for name, is_member in wanted.items():
        assert {tuple(cell) for cell in np.argwhere(planes[name])} == {at for at in things if is_member(things[at])}


@pytest.mark.parametrize("name", LEVELS)
def test_random_actions_keep_both_environments_in_the_same_state(name):
    random = np.random.default_rng(1)
    for theirs, room in levels(name, 6):
        ours = Env("minigrid", [room], expert=True)
        _, info = ours.reset()
        for _ in range(150):
            # Now and then a best action, or few runs would get past a door.
            action = random.integers(6) if random.random() < 0.7 else info["best_actions"].argmax()
            _, reward, terminated, _, _ = theirs.step(action)
            observation, _, has_ended, _, info = ours.step(action)
            assert_same_state(theirs.unwrapped, ours, observation)
            assert has_ended == terminated
            if terminated:
                assert info["outcome"] == ("goal" if reward > 0 else "fail")
                break


@pytest.mark.parametrize("rule", ["four-way", "turn-and-advance", "sokoban", "terrain", "minigrid", "cycle-on-block"])
def test_gymnasiums_check_passes(rule):
    grid = {"sokoban": "@ $ ./     ", "terrain": "123/456"}.get(rule, ">..#/...G")
    check_env(Env(rule, [{"grid": grid, "start": (0, 0), "goal": (1, 2)}], max_steps=20), skip_render_check=True)


def test_smaller_rooms_are_padded_and_a_seed_picks_the_room():
    env = Env("four-way", TWO)
    observation, _ = env.reset(options={"room": 0})
    assert observation["planes"].shape == (5, 3, 3)
    assert observation["planes"][env.plane_names.index("goal")].tolist() == [[0, 0, 1], [0, 0, 0], [0, 0, 0]]
    picks = [env.reset(seed=seed)[1]["room"] for seed in range(20)]
    assert set(picks) == {0, 1}
    assert picks == [env.reset(seed=seed)[1]["room"] for seed in range(20)]


def test_an_illegal_action_stays_or_stops():
    for illegal, expected in [("stay", (-1.0, False)), ("stop", (-3.0, True))]:
        env = Env("four-way", TWO[:1], illegal=illegal)
        env.reset()
        assert env.step(0)[1:3] == expected


def test_rooms_whose_params_differ_share_one_list_of_actions():
    env = Env("turn-and-advance", [{"grid": ">...G", "longest": 1}, {"grid": ">...G", "longest": 2}])
    assert env.action_labels == ["left", "right", "go(1)", "go(2)"]
    assert [env.reset(options={"room": room})[1]["action_mask"][3] for room in (0, 1)] == [0, 1]


def test_many_environments_do_what_each_would_alone():
    many = VectorEnv("four-way", TWO, 4, expert=True, max_steps=6)
    alone = [Env("four-way", TWO, expert=True, max_steps=6) for _ in range(4)]
    _, info = many.reset(seed=3)
    ended, outcomes = np.zeros(4, bool), set()
    for env, room in zip(alone, info["room"], strict=True):
        env.reset(options={"room": room})
    for actions in np.random.default_rng(1).integers(4, size=(200, 4)):
        observation, rewards, terminated, truncated, info = many.step(actions)
        assert observation in many.observation_space
        for at, env in enumerate(alone):
            if ended[at]:
                (own, own_info), result = env.reset(options={"room": info["room"][at]}), [0, False, False]
            else:
                own, *result, own_info = env.step(actions[at])
            assert [rewards[at], terminated[at], truncated[at]] == result
            assert (own["planes"] == observation["planes"][at]).all()
            assert all((own_info[name] == info[name][at]).all() for name in ["action_mask", "best_actions", "to_goal"])
            outcomes.add(tuple(result[1:]))
        ended = terminated | truncated
    assert len(outcomes) == 3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Env("ricochet", [{"grid": "So.G"}]), "`for` values of `help` depend on the state"),
        (lambda: Env("four-way", [*TWO, {"grid": "S?G"}]), "position 2: the symbol `\\?`"),
        (lambda: Env("four-way", []), "needs a room"),
        (lambda: Env("escape-fire", [{"grid": ".@*"}], expert=True), "no `deadline`"),
        (lambda: Env("four-way", TWO).reset(options={"room": 2}), "from 0 to 1"),
        (lambda: VectorEnv("four-way", TWO, 0), "num_envs"),
    ],
)
def test_what_cannot_be_is_refused_with_the_reason(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_bad_action_is_refused():
    env = Env("four-way", ROOT / "datasets/rooms.csv")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=1)
    for action in (-1, 4):
        with pytest.raises(ValueError, match="number"):
            env.step(action)


def test_an_observation_has_the_present_values():
    env = Env("sliding-tiles", [{"grid": "12/03"}])
    observation, _ = env.reset(seed=0)
    assert env.value_names == ["tile"]
    assert observation["values"].tolist() == [[[1, 2], [0, 3]]]
    observation, _, terminated, _, _ = env.step(env.action_labels.index("slide(east)"))
    assert observation["values"].tolist() == [[[1, 2], [3, 0]]]
    assert terminated


def test_values_are_floats_only_where_a_room_has_fractions():
    for costs, dtype in [([2, 3], np.int64), ([2, 0.25], np.float64)]:
        env = Env("terrain", [{"grid": [costs]}])
        observation, _ = env.reset(seed=0)
        assert observation["values"].dtype == dtype
        assert observation["values"].tolist() == [[costs]]
        assert env.observation_space.contains(observation)
