import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from jinja2.exceptions import SecurityError

from kemrp.models.runtimes.chat_template import ChatTemplate, undated
from kemrp.models.runtimes.slots import Slots

MESSAGES = [{"role": "system", "content": "Solve."}, {"role": "user", "content": "1 + 1"}]


def prompt(template, think=False):
    return ChatTemplate(template, "<s>", "</s>").prompt(MESSAGES, think)


def test_a_template_that_asks_for_today_gets_a_fixed_day():
    template = "{{ bos_token }}{{ strftime_now('%d %B %Y') }} {{ enable_thinking }}"
    assert prompt(template) == prompt(undated(template)) == "<s>01 July 2025 False"
    assert "strftime" not in undated(template) and prompt(template, think=True).endswith("True")


def test_the_marks_for_training_leave_no_trace():
    assert prompt("a\n  {% generation %}\nb {%- endgeneration -%} c") == "a\nbc"


def test_a_model_with_no_system_role_gets_it_in_the_first_turn():
    refuses = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}"
    assert prompt(refuses) == "Solve.\n\n1 + 1"


def test_a_template_cannot_reach_python():
    with pytest.raises(SecurityError):
        prompt("{{ messages.__class__.__mro__ }}")


def test_replies_never_take_more_slots_than_there_are_and_all_get_their_turn():
    slots, lock, taken, peaks = Slots(8), threading.Lock(), [], []

    def reply(count):
        with slots.taking(count):
            with lock:
                taken.append(min(count, 8))
                peaks.append((sum(taken), len(taken)))
            time.sleep(0.002)
            with lock:
                taken.remove(min(count, 8))

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(reply, random.Random(0).choices([1, 1, 1, 2, 5, 30], k=200)))
    assert len(peaks) == 200 and max(peaks)[0] == 8 and max(count for _, count in peaks) > 1 and slots.replies == 0
