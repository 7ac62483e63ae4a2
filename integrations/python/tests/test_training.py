"""An environment teaches what its rule means."""

import copy
import pickle
import runpy
from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import roomwalk
from roomwalk import _native
from roomwalk.gym import Env, VectorEnv

LAKE = [{"grid": "SFFF/FHFH/FFFH/HFFG"}]
# Small rooms, with a way to fail where the rule has one. Every other search takes the last of them.
ROOMS = {
    "blizzards": "#.###/#>..#/#..v#/###.#",
    "crucible": "1291/1111",
    "escape-fire": "####/#@../#.#*",
    "frozen-lake": "S..G/H###",
    "hill-climb": "SbcdefghijklmnopqrstuvwxyE",
    "knight": "S../.../..G",
    "micromouse": "#####/#..G#/#.###/#S###/#####",
    "minigrid": ">a~/.AG",
    "minotaur": "G.S#M/.....",
    "sliding-tiles": "12/03",
    "snake": "S.*/..*",
    "sokoban": "@ $ ./     ",
    "terrain": "193/456",
    "two-marbles": "#####/#R.O#/#B..#/#####",
    "wide-robot": "S.G./....",
    "": ">..#/#..G",
}


def key(observation):
    return b"".join(np.asarray(part).tobytes() for part in observation.values())


def transitions(env):
    """Explores by copying the environment. States are told apart only by what the learner sees."""
    observation, _ = env.reset(seed=0)
    start = key(observation)
    table, waiting = {}, [(start, env)]
    while waiting:
        state, here = waiting.pop()
        if state not in table:
            table[state] = []
            for action in range(env.action_space.n):
                after = copy.copy(here)
                observation, reward, terminated, _, info = after.step(action)
                table[state].append((reward, info["outcome"] if terminated else key(observation)))
                waiting += [] if terminated else [(key(observation), after)]
    return start, table


def best_returns(table, ends):
    """Value iteration. `ends` says which outcomes an episode may end in."""
    values = dict.fromkeys(table, -np.inf)

    def onward(after):
        return values[after] if after in values else 0 if ends(after) else -np.inf

    while (new := {at: max(reward + onward(after) for reward, after in table[at]) for at in table}) != values:
        values = new
    return values


@pytest.mark.parametrize("illegal", ["stay", "stop"])
def test_the_greatest_return_belongs_to_a_best_path_under_every_built_in_search(illegal):
    tested = 0
    for name in _native.Rule.built_in_names():
        text = _native.Rule.load(name).yaml
        if "mode: search" not in text or "chance:" in text or name in ("ricochet", "rush-hour", "shark"):
            continue
        rooms = [{"grid": ROOMS.get(name, ROOMS[""]), "heading": "east"}]
        start, table = transitions(Env(name, rooms, illegal=illegal))
        by_goal = best_returns(table, lambda end: end == "goal")
        by_others = best_returns(table, lambda end: end != "goal")
        assert all(by_others[state] < by_goal[state] for state in table if by_goal[state] > -np.inf), name
        [row] = roomwalk.evaluate(name, rooms)
        assert by_goal[start] == pytest.approx(-row["cost"]), name
        tested += 1
    assert tested >= 22


def test_a_hole_costs_more_than_the_way_to_the_goal_unless_the_penalty_is_set():
    for options, reward in [({}, -5.0), ({"penalty": 0.5}, -1.5)]:
        env = Env("frozen-lake", [{"grid": "S..G/H###"}], **options)
        env.reset()
        assert env.step(env.action_labels.index("step(south)"))[1:3] == (reward, True)


@pytest.mark.parametrize(("rule", "grid"), [("escape-fire", "#####/#@.*#/#####"), ("cycle-on-block", "S.")])
def test_an_episode_ends_when_no_action_applies(rule, grid):
    env = Env(rule, [{"grid": grid}], max_steps=50)
    _, info = env.reset(seed=0)
    terminated = truncated = False
    while not (terminated or truncated):
        _, _, terminated, truncated, info = env.step(info["action_mask"].argmax())
    assert info["outcome"] == "stuck"


def test_the_context_has_what_no_plane_shows():
    rooms = [{"grid": ">..G", "longest": 1, "goal_heading": "south"}, {"grid": ">..G", "longest": 3}]
    env = Env("turn-and-advance", rooms)
    assert env.context_names == ["goal_heading", "params.longest"]
    assert [env.reset(options={"room": room})[0]["context"].tolist() for room in (0, 1)] == [[2, 1], [-1, 3]]
    env = Env("escape-fire", [{"grid": "#########/#@......*/#.#######"}])
    assert env.reset()[0]["context"].tolist() == [0]
    assert env.step(0)[0]["context"].tolist() == [1]
    assert Env("four-way", [{"grid": "S.G"}]).context_names == []


@pytest.mark.parametrize("size", ["4x4", "8x8"])
def test_the_transitions_are_those_of_gymnasiums_frozen_lake(size):
    theirs = gymnasium.make("FrozenLake-v1", map_name=size).unwrapped
    rooms = [{"grid": [b"".join(row).decode() for row in theirs.desc]}]
    cells = [row["row"] * theirs.ncol + row["col"] for row in roomwalk.states("slippery-lake", rooms)]
    actions = ["step(west)", "step(south)", "step(east)", "step(north)"]
    ours, expected = defaultdict(float), defaultdict(float)
    for edge in roomwalk.states("slippery-lake", rooms, edges=True):
        after = "hole" if edge["stop"] else cells[edge["next"]]
        ours[cells[edge["state"]], actions.index(edge["action"]), after, edge["reward"]] += edge["probability"]
    for cell in np.flatnonzero(np.isin(theirs.desc, [b"S", b"F"])):
        for action, results in theirs.P[cell].items():
            for probability, after, reward, _ in results:
                expected[cell, action, "hole" if theirs.desc.flat[after] == b"H" else after, reward] += probability
    assert dict(ours) == pytest.approx(dict(expected), abs=1e-15)


def test_an_expert_knows_the_value_and_the_state_has_its_number_in_the_table():
    table = roomwalk.states("slippery-lake", LAKE, columns=["state", "value"])
    env = Env("slippery-lake", LAKE, expert=True, observation="state")
    assert env.observation_space.n == len(table) + 1
    returns = np.zeros(2000)
    for episode in range(len(returns)):
        (state, info), weight, terminated = env.reset(seed=episode), 1.0, False
        while not terminated:
            assert (state, info["value"]) == (table[state]["state"], table[state]["value"])
            state, reward, terminated, _, info = env.step(info["best_actions"].argmax())
            returns[episode] += weight * reward
            weight *= 0.99
        assert (state == len(table)) == (info["outcome"] == "fail")
    assert returns.mean() == pytest.approx(0.542026, abs=0.03)


def test_q_learning_comes_close_to_the_value(root):
    learnt = runpy.run_path(str(root / "integrations/python/examples/q_learning.py"))
    assert learnt["returns"].mean() == pytest.approx(learnt["exact"]["value"], abs=0.03)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_by_itself_from_the_same_state_and_generator(duplicate):
    def run(env):
        steps = [env.step(action) for action in [0, 3, 0, 1, 2, 0, 1, 1, 2, 2]]
        return [(key(observation), *rest) for observation, *rest, _ in steps]

    for rule, rooms in [("slippery-lake", LAKE), ("sokoban", [{"grid": "@$  ./     "}])]:
        env = gymnasium.make(f"roomwalk/{rule}-v0", rooms=rooms, max_episode_steps=8)
        env.reset(seed=4)
        env.step(1)
        env = env.unwrapped if duplicate is copy.copy else env
        assert run(duplicate(env)) == run(env)


def test_a_pickle_is_refused_once_its_dataset_has_changed(tmp_path):
    (tmp_path / "rooms.csv").write_text("grid\nS..G\n")
    env = Env("four-way", tmp_path / "rooms.csv")
    env.reset()
    pickled = pickle.dumps(env)
    (tmp_path / "rooms.csv").write_text("grid\nS#G\n")
    with pytest.raises(ValueError, match="other rooms"):
        pickle.loads(pickled)


@pytest.mark.parametrize("observation", ["planes", "state"])
def test_gymnasiums_check_passes_with_chance_and_pictures(observation):
    check_env(gymnasium.make("roomwalk/Rule-v0", rule="slippery-lake", rooms=LAKE, observation=observation).unwrapped)


def test_pictures_show_the_agent_and_keep_one_size():
    rooms = [{"grid": "S.G"}, {"grid": "S/./G"}]
    env = Env("four-way", rooms, render_mode="ansi")
    env.reset(options={"room": 0})
    env.step(1)
    assert env.render().splitlines()[0] == "S @ G"
    many = VectorEnv("four-way", rooms, 2, render_mode="rgb_array")
    many.reset(options={"room": [0, 1]})
    before = many.render()
    many.step([1, 0])
    assert [frame.shape for frame in before] == [(96, 96, 3)] * 2
    assert [(old != new).any() for old, new in zip(before, many.render(), strict=True)] == [True, False]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_many_environments_do_what_gymnasiums_own_vector_does(mode):
    given = {"rooms": [*LAKE, {"grid": "SF/HG"}], "max_episode_steps": 6, "observation": "state"}
    ours = gymnasium.make_vec("roomwalk/slippery-lake-v0", 3, autoreset_mode=mode, **given)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: Env("slippery-lake", **given)] * 3, autoreset_mode=mode)
    assert isinstance(ours, VectorEnv)
    for seed in (7, [3, None, 5]):
        assert ours.reset(seed=seed)[0].tolist() == theirs.reset(seed=seed)[0].tolist()
        for actions in np.random.default_rng(1).integers(4, size=(100, 3)):
            (*found, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
            assert [part.tolist() for part in found] == [part.tolist() for part in expected]
            assert info.keys() == their_info.keys()
            assert info["room"].tolist() == their_info["room"].tolist()
            assert list(info.get("final_obs", [])) == list(their_info.get("final_obs", []))
            ended = found[2] | found[3]
            if mode == AutoresetMode.DISABLED and ended.any():
                after = [env.reset(options={"reset_mask": ended})[0].tolist() for env in (ours, theirs)]
                assert after[0] == after[1]
