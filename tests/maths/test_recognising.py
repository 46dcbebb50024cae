"""Mistakes that show in the answer beside the key. The cases are model-written."""

import pytest

from tests.maths.test_marks import diagnosed

FILM = "A film starts at 2:45 pm and lasts 1 hour 50 minutes. What time does it end?"
BUS = "A bus arrives at 11:10 am after a trip of 35 minutes. When did it leave?"
LESSON = "一节课从8:50上到10:25，用了多长时间？"
SHARE = "Ana and Ben share $45 in the ratio 2:3. How much does each get?"
NAMED = [
    (FILM, "4:35 pm", "4:35 am", "wrong half of the day"),
    (FILM, "4:35 pm", "3:95", "not changed into an hour"),
    (FILM, "4:35 pm", "3:35 pm", "the hours do not follow"),
    (FILM, "4:35 pm", "12:55 pm", "wrong direction"),
    (BUS, "10:35 am", "10:75", "100 minutes"),
    (BUS, "10:35 am", "11:35 am", "the hours do not follow"),
    (BUS, "10:35 am", "11:45 am", "wrong direction"),
    ("电影下午2:45开始，放映1小时50分钟，什么时候结束？", "下午4:35", "3时95分", "没有化成小时"),
    (LESSON, "1小时35分", "1小时75分", "100 分钟"),
    (LESSON, "1小时35分", "175分钟", "100 分钟"),
    (LESSON, "1小时35分", "2小时25分", "用大的减了小的"),
    (LESSON, "95分钟", "2小时35分", "小时数却没有跟着变"),
    (SHARE, "Ana $18, Ben $27", "Ana 27 Ben 18", "swapped"),
    ("Write the ratio of 12 boys to 18 girls in its simplest form.", "2:3", "3:2", "wrong way round"),
    ("Move the point (1, 2) right 2 and up 5.", "(3, 7)", "(7, 3)", "coordinates are swapped"),
    ("Solve x + y = 10 and x - y = 4.", "x = 7, y = 3", "x = 3, y = 7", "swapped"),
    ("50个月饼，每8个装一盒，可以装满几盒，还剩几个？", "6盒，剩2个", "2盒，剩6个", "对应反了"),
    ("Change 3.2 kg into grams.", "3200 g", "320 g", "a rate of 100 between the units, where it is 1000"),
    ("Change 450 cm into metres.", "4.5 m", "45 m", "a rate of 10 between the units, where it is 100"),
    ("Change 450 cm into metres.", "4.5 m", "45000 m", "converted the wrong way"),
    ("How many 250 ml glasses fill a 2 litre jug?", "8", "0.008", "one is not converted"),
    ("3小时是多少分钟？", "180分钟", "300分钟", "按进率 100 算的，而进率应是 60"),
    ("Solve 3(x + 4) = 27.", "x = 5", "x = 23/3", "3x + 4 = 27: what stands outside the brackets"),
    ("Solve 4x + 6 = 30.", "x = 6", "x = 9", "4x − 6 = 30: a term has crossed"),
    ("Solve 7x = 2x + 45.", "9", "5", "without changing its sign"),
    ("Solve x/4 = 12.", "48", "3", "multiplying and dividing are mixed up"),
    ("Solve x/3 + 2 = 7.", "15", "19", "only one term of a side"),
    ("Expand 5(y - 2).", "5y - 10", "5y - 2", "reached only one term"),
    ("Simplify 9x - 2(x - 3).", "7x + 6", "7x - 6", "reached only one term"),
    ("Expand (a + 3)^2.", "a^2 + 6a + 9", "a^2 + 9", "raised to the power by itself"),
    ("Jo doubles a number and adds 3 to get 11. Write an equation.", "2n + 3 = 11", "2(n+3)=11", "has brackets"),
    ("Work out 20 - 4 × 3.", "8", "48", "(20 − 4) × 3, which has brackets"),
]


@pytest.mark.parametrize(("problem", "key", "answer", "words"), NAMED)
def test_the_mistake_is_named(problem, key, answer, words):
    found = diagnosed(problem, answer, key)
    assert (found.verdict, found.reproduced) == ("wrong", True) and words in found.mistake


def test_a_bare_wrong_root_is_not_a_slip():
    assert not diagnosed("Solve 4x + 6 = 30.", "x = 11", "x = 6").only_a_slip


def test_another_problems_wrong_answer_is_seldom_named():
    others = [(case, other[2]) for case in NAMED for other in NAMED if other[0] != case[0] and other[1] != case[1]]
    named = [(case[0], answer) for case, answer in others[::3] if diagnosed(case[0], answer, case[1]).reproduced]
    assert len(named) <= 0.03 * len(others[::3])


@pytest.mark.parametrize(("problem", "key", "answer"), [(FILM, "4:35 pm", "4:20 pm"), (SHARE, "$18, $27", "$20, $25")])
def test_an_answer_that_fits_no_mistake_has_none(problem, key, answer):
    assert diagnosed(problem, answer, key).mistake == ""
