import numpy as np
import pytest

from bagstudy import tree
from bagstudy.tree import prediction, sweep

ODD = [np.nan, np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324, 1e308, -1e308, -1, 54, 55, 63, 64, 1e6]


@pytest.mark.parametrize("seed", range(20))
def test_a_sweep_finds_the_leaves_that_routing_finds(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    levels = [0, 0, 0, int(rng.choice([0, 2, 9, 55, 64]))]
    x = np.column_stack([rng.normal(size=400), rng.choice([-1, 1], 400), rng.integers(-3, 4, 400)])
    x = np.column_stack([x, rng.integers(levels[3] or 5, size=400)])
    x[:, 0] = np.sinh(20 * x[:, 0]) if seed % 5 == 2 else x[:, 0]  # most thresholds then share a bucket
    x[rng.random(x.shape) < 0.15 * (seed % 2)] = np.nan
    y = rng.normal(size=400) + 3 * np.isnan(x[:, 0])
    settings = tree.Settings(max_depth=[0, 3, 6, None][seed % 4])
    forest = tree.fit(tree.prepare(x, y, levels=levels), settings, tree.Resampling(400, True), range(5))
    odd = np.append(ODD[seed % 3 == 0 :], forest.number[forest.child > 0][:15])
    new = np.where(rng.random(x.shape) < 0.3, rng.choice(odd, x.shape), x if seed % 3 else np.nan_to_num(x))
    new = np.concatenate([new, x, new[::-1]])
    points = tree.points(np.array(new[: [391, 512, 1191][seed // 7]], order="CF"[seed % 2]))
    monkeypatch.setattr(sweep, "GROUP_NODES", [1000, 2**15][seed % 5 > 1])
    found = []
    for chosen in (False, True):
        monkeypatch.setattr(prediction, "_suits_sweep", lambda *_, chosen=chosen: chosen)
        found.append([tree.predict_each(forest, points), tree.predict_mean(forest, points)])
    for routed, swept in zip(*found, strict=True):
        np.testing.assert_array_equal(routed, swept)
