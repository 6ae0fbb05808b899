from psurt.engine.unicorn import UnicornEngine
from psurt.sdk import Memory


def test_the_installed_unicorn_is_one_whose_stop_checks_can_be_turned_off():
    engine = UnicornEngine(Memory(), lambda port, esp: True)
    assert engine.tuned
    engine.close()
