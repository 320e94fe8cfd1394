import numpy as np
import pandas as pd
import pytest

import latentsig
from latentsig import InputError
from latentsig.io.samples.outcome import read_outcome
from tests.io.samples.clinical_tables import clinical

TIMES = [str(10 * i + 5) for i in range(12)]
FLAGS = list("110100101101")


@pytest.mark.parametrize("name", ["censorship", "CNSR", "is_alive", "survived", "event_free", "os.cens"])
def test_a_flag_that_may_mark_censoring_needs_its_value(name):
    columns = clinical(t=TIMES, **{name: FLAGS})
    with pytest.raises(InputError, match=f'--event "{name}=0" or --event "{name}=1"'):
        read_outcome(columns, "t", event=name)
    assert list(read_outcome(columns, "t", event=f"{name}=0").event) == [flag == "0" for flag in FLAGS]
    assert f'In "{name}", the event is 0, and censored is 1' in columns.journal.decisions[0]


def test_words_say_which_is_the_event_under_any_name():
    words = ["Dead" if flag == "1" else "alive" for flag in FLAGS]
    assert list(read_outcome(clinical(t=TIMES, censor=words), "t", event="censor").event) == [f == "1" for f in FLAGS]


def test_a_flag_that_the_rest_of_the_table_contradicts_is_refused():
    words = ["Alive" if flag == "1" else "Dead" for flag in FLAGS]
    with pytest.raises(InputError, match='"vital" gives as censored'):
        read_outcome(clinical(t=TIMES, flag=FLAGS, vital=words), "t", event="flag")
    with pytest.raises(InputError, match="longest time"):
        read_outcome(
            clinical(t=["999" + "5" if f == "1" else t for t, f in zip(TIMES, FLAGS, strict=True)], flag=FLAGS),
            "t",
            event="flag",
        )


def test_a_time_that_only_the_dead_have_is_refused_until_follow_up_is_added():
    dead = np.arange(30) % 3 == 0
    days = np.arange(30) * 7 + 3
    columns = clinical(death=np.where(dead, days, ""), last_contact=np.where(dead, "", days), died=dead.astype(int))
    with pytest.raises(
        InputError, match=r'20 of the 20 censored samples have no "death".*--outcome "death\|last_contact"'
    ):
        read_outcome(columns, "death", event="died")
    assert list(read_outcome(columns, "death|last_contact", event="died").values) == list(days)


def test_survival_is_worded_as_risk(cohort, quick):
    found = latentsig.discover(*cohort, outcome="days", event="died", recipe=quick, quiet=True)
    top = found.signature.head(5)
    assert list(top["direction"]) == ["lower risk" if int(gene[-1]) % 2 else "higher risk" for gene in top["gene"]]
    strongest = found.biology.associated.associations.iloc[0]
    drawn = found.biology.associated.traits[0]
    assert strongest["trait"] == drawn.name == "risk (days)"
    assert strongest["statistic"] == pytest.approx(
        found.biology.units[strongest["unit"]].corr(pd.Series(drawn.values, found.biology.units.index), "spearman")
    )


def test_survival_events_as_cbioportal_writes_them():
    found = read_outcome(clinical(t=["5", "7", "9"], e=["1:DECEASED", "0:LIVING", "NA"]), "t", event="e")
    assert list(found.known) == [0, 1] and list(found.event[:2]) == [True, False]
