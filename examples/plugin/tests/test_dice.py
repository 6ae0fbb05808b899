def test_the_plugin_adds_replaces_and_wraps(guest):
    outcome = guest.check("dice.c", options=["--dice-seed", "7"])
    assert outcome.summary["dice"] == {"rolls": 1}
