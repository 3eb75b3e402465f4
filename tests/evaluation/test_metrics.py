import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from stillyou import StillYouError
from stillyou.evaluation import metrics
from stillyou.evaluation.metrics import TooFewTrials

tied_scores = st.lists(st.integers(-5, 5).map(float), min_size=1, max_size=40)


def labelled(genuine, impostor):
    return [1] * len(genuine) + [0] * len(impostor), [*genuine, *impostor]


@pytest.mark.parametrize(
    ("genuine", "impostor", "rate", "threshold"),
    [
        ([2, 3], [0, 1], 0, 2),
        ([1, 1, 1], [1, 1], 0.5, 1),
        ([0], [1], 1, 1),
        ([1, 3, 4, 5], [0, 0, 0, 2], 0.25, 2),
        # At 1 the rates are 2/4 and 0, and at 2 they are 0 and 1/4: the line crosses at 1/6.
        ([1, 2, 2, 2], [0, 0, 1, 1], 1 / 6, 2),
        ([-math.inf, 5, 6, 7], [0, 1, 2, 3], 0.25, 3),
    ],
)
def test_eer_of_cases_worked_out_on_paper(genuine, impostor, rate, threshold):
    assert metrics.eer(genuine, impostor) == pytest.approx((rate, threshold))


@given(tied_scores, tied_scores)
def test_curve_and_rates_agree_with_scikit_learn(genuine, impostor):
    fmr, hits, thresholds = reference.roc_curve(
        *labelled(genuine, impostor), drop_intermediate=False
    )
    ours = metrics.det_curve(genuine, impostor)
    np.testing.assert_allclose(np.array(ours)[:, ::-1], [thresholds, fmr, 1 - hits], atol=1e-12)
    for threshold, *rates in zip(*ours, strict=True):
        assert metrics.error_rates(genuine, impostor, threshold) == pytest.approx(rates)
    assert metrics.eer(genuine, impostor).rate == pytest.approx(np.interp(0, fmr + hits - 1, fmr))


@given(tied_scores, st.lists(st.integers(-5, 5), min_size=30, max_size=60), st.floats(0.1, 0.9))
def test_fnmr_at_fmr_is_the_best_point_within_the_rate(genuine, impostor, fmr):
    rates, hits, _ = reference.roc_curve(*labelled(genuine, impostor), drop_intermediate=False)
    best = 1 - hits[rates <= fmr + 1e-12].max()
    assert metrics.fnmr_at_fmr(genuine, impostor, fmr) == pytest.approx(best)


@given(tied_scores, tied_scores)
def test_cllr_is_the_balanced_log_loss_in_bits(genuine, impostor):
    labels, scores = labelled(genuine, impostor)
    weights = [1 / len(genuine if label else impostor) for label in labels]
    nats = reference.log_loss(labels, 1 / (1 + np.exp(-np.array(scores))), sample_weight=weights)
    assert metrics.cllr(genuine, impostor) == pytest.approx(nats / math.log(2))


def test_a_probe_with_no_score_is_rejected_and_says_nothing():
    nothing = [-math.inf]
    assert metrics.error_rates(nothing, nothing, -math.inf) == (0, 1)
    assert metrics.cllr(nothing, nothing) == pytest.approx(1)
    assert metrics.unscored([1, -math.inf, 0, 2]) == 0.25


def test_what_the_counts_cannot_support_is_refused():
    with pytest.raises(TooFewTrials, match="3,000 impostor scores to measure, and there are 3"):
        metrics.fnmr_at_fmr([1, 2], [0, 0, 1], 0.001)
    with pytest.raises(TooFewTrials, match="no impostor"):
        metrics.eer([1], [])
    with pytest.raises(TooFewTrials, match="above 100"):
        metrics.actions_per_lock([100, 200], [0, 0])
    with pytest.raises(TooFewTrials, match="hourly"):
        metrics.false_locks_per_hour([1], [30])
    with pytest.raises(TooFewTrials, match="5 people"):
        metrics.eer_interval([1, 0], [0, 0], [0, 1])
    with pytest.raises(StillYouError, match="impostor score 2 is NaN"):
        metrics.eer([1], [0, math.nan])


def test_ranks_agree_with_scikit_learn_and_ties_count_against():
    random = np.random.default_rng(0)
    scores, truth = random.normal(size=(200, 6)), random.integers(6, size=200)
    for k in (1, 3):
        assert metrics.rank_k(scores, truth, k) == reference.top_k_accuracy_score(
            truth, scores, k=k
        )
    tied = [[1, 1, 0], [0, 2, math.nan], [1, 2, math.nan]]
    assert metrics.ranks(tied, [0, 1, 2]).tolist() == [2, 1, math.inf]


def test_locks():
    assert metrics.median_to_lock([9, 1, 5], [1, 0, 1]) == 9
    assert metrics.median_to_lock([9, 1, 5], [0, 0, 1]) == math.inf
    assert metrics.actions_per_lock([10, 20, 60], [1, 1, 0]) == 45
    assert metrics.false_locks_per_hour([1, 2], [900, 900]) == 6


def test_errors_by_person_and_their_gini_coefficient():
    people, rates = metrics.errors_by_person([1, 0, 0, 1, 1], [7, 7, 3, 9, 9])
    assert (people.tolist(), rates.tolist()) == ([3, 7, 9], [0, 0.5, 1])
    assert metrics.gini(rates) == pytest.approx(4 / 9)
    assert metrics.gini([0, 0, 0, 1]) == 0.75
    assert metrics.gini([0.2, 0.2]) == metrics.gini([0, 0]) == 0


def test_intervals_cover_the_truth_though_each_persons_trials_are_alike():
    random, covered = np.random.default_rng(0), 0
    owner, holder = np.repeat(np.indices((20, 20)).reshape(2, -1), 3, axis=1)
    for _ in range(20):
        pairs = random.normal(0, 0.8, (20, 20)) + 2 * np.eye(20)
        scores = pairs[owner, holder] + random.normal(0, 0.6, len(owner))
        low, high = metrics.eer_interval(scores, owner, holder)
        covered += low < 0.1587 < high  # two normal curves, two deviations apart
        assert high - low < 0.3
    assert covered >= 17


def test_repeating_each_persons_trials_does_not_narrow_an_interval():
    errors, people = np.array([0, 0, 1, 0, 1, 0, 0, 1]), np.arange(8)
    often = np.tile(people, 50)
    assert metrics.ratio_interval(errors, 1, people, people) == pytest.approx(
        metrics.ratio_interval(errors[often], 1, often, often)
    )


def test_no_events_is_not_certainty():
    people = np.arange(30)
    assert metrics.ratio_interval(np.zeros(30), 1, people, people) == (0, 0.1)
    assert metrics.ratio_interval(np.ones(30), 1, people, people) == (0.9, 1)
