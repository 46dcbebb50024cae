import json
from collections import Counter

import numpy as np
import pytest
from jinja2.exceptions import SecurityError

from kemrp.core.errors import AccessError
from kemrp.models.runtimes.chat_template import ChatTemplate
from kemrp.models.runtimes.quantising import BLOCK, quantise
from kemrp.models.runtimes.reply import sample

MESSAGES = [{"role": "system", "content": "Solve."}, {"role": "user", "content": "1 + 1"}]


def prompt(template, think=False):
    return ChatTemplate(template, "<s>", "</s>").prompt(MESSAGES, think)


def test_a_template_that_asks_for_today_gets_a_fixed_day():
    template = "{{ bos_token }}{{ strftime_now('%d %B %Y') }} {{ enable_thinking }}"
    assert prompt(template) == "<s>01 July 2025 False"
    assert prompt(template, think=True).endswith("True")


def test_the_marks_for_training_leave_no_trace():
    assert prompt("a\n  {% generation %}\nb {%- endgeneration -%} c") == "a\nbc"


def test_a_model_with_no_system_role_gets_it_in_the_first_turn():
    refuses = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}"
    assert prompt(refuses) == "Solve.\n\n1 + 1"


def test_a_template_cannot_reach_python():
    with pytest.raises(SecurityError):
        prompt("{{ messages.__class__.__mro__ }}")


@pytest.mark.parametrize("template", ["{{ bos_token }}", [{"name": "default", "template": "{{ bos_token }}"}]])
def test_a_template_is_read_from_the_tokenizers_settings(tmp_path, template):
    settings = {"chat_template": template, "bos_token": {"content": "<s>"}, "eos_token": "</s>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    assert ChatTemplate.read(tmp_path).prompt(MESSAGES, think=False) == "<s>"


def test_a_model_with_no_template_is_named(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text("{}")
    with pytest.raises(AccessError, match="has no chat template"):
        ChatTemplate.read(tmp_path)


@pytest.mark.parametrize("bits", [4, 8])
def test_a_quantised_weight_is_within_a_step_of_its_value(bits):
    rows = np.random.default_rng(0).normal(size=(5, 70)).astype(np.float32)
    rows[0] = 0
    levels, scales = quantise(rows, bits)
    if bits == 4:
        levels = np.stack([levels & 15, levels >> 4], axis=-1).reshape(*scales.shape, BLOCK)
    restored = ((levels - 2.0 ** (bits - 1)) * scales[..., None]).reshape(5, -1)[:, :70]
    assert np.all(np.abs(restored - rows) <= np.abs(scales).repeat(BLOCK, axis=1)[:, :70] * 1.001)
    assert np.abs(restored - rows).mean() < 1.3 / 2**bits


def test_sampling_follows_the_temperature_and_leaves_out_the_unlikely():
    logits, random = np.full(100, -np.inf, np.float32), np.random.default_rng(0)
    logits[[7, 3, 9]] = np.log([0.72, 0.24, 0.04])
    assert sample(logits, 0, random) == 7
    draws = Counter(sample(logits, 1, random) for _ in range(2000))
    assert draws.keys() == {7, 3} and draws[7] / 2000 == pytest.approx(0.75, abs=0.03)
    assert {sample(logits, 5, random) for _ in range(200)} == {7, 3, 9}
