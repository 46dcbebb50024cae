"""The words that the readers know, in English and Chinese. In a list, `_` joins the words of a phrase."""

from fractions import Fraction


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


def _table(text: str) -> dict[str, str]:
    """From rows such as `+ plus 加; - minus 减`, each spelling with the first item of its row."""
    return {word: row.split()[0] for row in text.split(";") for word in _words(row.split(maxsplit=1)[1])}


# Numbers.
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
DIGITS = {word: value for value, word in enumerate(_ONES.split())}
DIGITS |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
DIGITS |= {word: value for value, word in enumerate("零一二三四五六七八九")} | {
    "〇": 0,
    "两": 2,
    "nought": 0,
    "fourty": 40,
}
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), start=1)}
MULTIPLIERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "hundred": 100, "thousand": 10**3}
MULTIPLIERS |= {"lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
_DENOMINATORS = {word: value for word, value in ORDINALS.items() if value > 2}
_DENOMINATORS |= {"half": 2, "halve": 2, "quarter": 4, "hundredth": 100, "thousandth": 1000}
DENOMINATORS = {word + ending: value for word, value in _DENOMINATORS.items() for ending in ("", "s")}
PERCENT = _words("% percent per_cent pct")
SCALES = {word: Fraction(1, 100) for word in PERCENT} | {"‰": Fraction(1, 1000)}
SCALES |= {f"{word}s": Fraction(value) for word, value in MULTIPLIERS.items() if word.isascii()}
SCALES |= {"tens": Fraction(10), "dozen": Fraction(12), "dozens": Fraction(12)}
MAY_BE_A_NOUN = _words("quarter quarters half halves dozen dozens")
"""In `3 quarters` and `5 half bottles`, the number may be 3 or 5."""
TENTHS = _words("折 成")
RECURRING = _words("recurring repeating repeated reoccurring 循环")
NEGATIVE, BELOW_ZERO = _words("negative minus 负 零下"), _words("below_zero below_freezing below_sea_level")
BEFORE_THE_PRONOUN_ONE = _words("the this that each which no first second other last every any bigger smaller cheaper")
NOT_NUMBERS = _words(
    """三角形 平行四边形 一共 一样 一定 一些 一起 一直 一般 一致 一下 一边 一律 一次函数 两者 两边 两端
    十位 百位 千位 万位 亿位 十分位 百分位 千分位 百分数 百分比 百分率 零件 零花钱 零钱 四舍五入 进一法 成本
    成人 成绩 折扣 分别 分成 分给 分得 分数 分配 时间 时候 同时 周长 年级 年龄 今年 去年 今天 角度 速度 长度 宽度
    高度 温度 浓度 参加 增加 减少 乘坐 比较 比例 比值 余下 剩余 多余 等腰 等边 负责 半圆 半径 半球"""
)
MORNING = _words("am a.m a.m. in_the_morning 凌晨 早上 早晨 上午 清晨")
AFTERNOON = _words("pm p.m p.m. in_the_afternoon in_the_evening at_night 中午 下午 傍晚 晚上 夜里")
NAMED_TIMES = {"noon": 720, "midday": 720, "midnight": 0}
CLOCK_WORDS = _words("o'clock oclock 点 点钟 点整 时整")
CLOCK_SHARES = {"half": 30, "quarter": 15, "半": 30, "一刻": 15, "三刻": 45}
POWERS = {"square": 2, "sq": 2, "平方": 2, "squared": 2, "cubic": 3, "cu": 3, "立方": 3, "cubed": 3}
PER = _words("/ per a an each every 每")
CURRENCY_SIGNS = _words("$ ¥ € £ ₹ rs")
STARTS_A_NUMBER = _words("十 a an frac 一半 百分之 %").union(
    DIGITS, NEGATIVE, MORNING, AFTERNOON, NAMED_TIMES, CLOCK_SHARES, CURRENCY_SIGNS
)

# Signs in words.
OPERATORS = _table(
    """+ plus add added_to 加 加上; - minus take_away subtract 减 减去; * times multiplied_by lots_of 乘 乘以;
    ÷ divided_by divide_by shared_by 除以; / over; : 比 for_every; ^ to_the_power_of to_the_power; mod mod"""
)
RAISES = _table("2 squared 的平方 方; 3 cubed 的立方")
SQUARE_ROOT, EITHER_SIGN = (
    _words("root square_root square_root_of the_square_root_of 根号"),
    _words("plus_or_minus 正负"),
)
RELATIONS = _table(
    "= equals equal is_equal_to which_equals 等于; ≈ 约等于 is_about is_approximately rounds_to which_rounds_to"
)
GIVES = _words(
    """is are gives gives_us makes leaves we_get to_get you_get results_in resulting_in for_a_total_of totals
    totaling totalling giving simplifies_to which_is that_is that's which_gives which_gives_us this_gives
    gives_us_a_total_of gives_a_total_of which_results_in 得 是"""
)
"""These are `=` only between a calculation and a number."""
INSTRUCTIONS = _table("* multiply multiplying; / divide dividing; + add adding; - subtract subtracting")
BOUNDS = _table(
    """>= at_least no_less_than not_less_than greater_than_or_equal_to 大于等于 大于或等于 不小于 不少于 至少 最少;
    <= at_most no_more_than not_more_than less_than_or_equal_to 小于等于 小于或等于 不大于 不超过 至多 最多;
    > greater_than more_than larger_than bigger_than 大于 多于 超过; < less_than fewer_than smaller_than 小于 少于;
    != not_equal_to 不等于"""
)
REMAINDER = _words("r rem remainder remainder_of remainder_is with_a_remainder_of with_remainder 余 余数 余数是")
# Each function, with its least and greatest number of arguments.
FUNCTIONS = dict.fromkeys(_words("sqrt cbrt abs floor ceil factorial exp log10 log2 radians degrees"), (1, 1))
FUNCTIONS |= dict.fromkeys(_words("sin cos tan asin acos atan"), (1, 1))
FUNCTIONS |= dict.fromkeys(_words("comb perm mod pow root"), (2, 2)) | dict.fromkeys(_words("round log"), (1, 2))
FUNCTIONS |= dict.fromkeys(_words("min max gcd lcm sum mean"), (1, 500))
FUNCTION_NAMES = {name: name for name in FUNCTIONS} | _table(
    """comb binomial choose combination combinations ncr; perm permutation permutations npr; mean average avg;
    ceil ceiling roundup; floor int rounddown; gcd hcf gcf 最大公因数 最大公约数; lcm 最小公倍数; log ln; log10 lg;
    asin arcsin; acos arccos; atan arctan"""
)
GREEK = _words("alpha beta gamma theta lambda phi omega chi")
SHORT_WORDS = _words("at as an am by my any act art ant fly dry cry dp")
"""Their letters are in alphabetical order, as those of a product such as `xy` are."""

# What a clause does.
AND = _words("and & while but whereas then 和 与 且 而 但 但是 然后")
OR = _words("or 或 或者 还是")
CONCLUDES = _words("so therefore thus hence 所以 因此 综上 故 那么 则 解得 即")
TAKES_BACK = _words(
    "wait no_wait actually sorry i_mean oops correction rather instead 不对 打错 写错 更正 应该是 应为 改成 改为 改选"
)
EXPLAINS = _words("because since cause cos coz bc cuz if when after which where 因为 由于 如果")
VERIFIES = _words("check checked checking verify verifying verification double_check proof 检验 验算 验证 检查")
ANNOUNCES = _words("answer answers ans final_answer correct_option correct_choice 答 答案 最终答案 故选")
SUPPOSES = _words("let if when suppose assume assuming try case define 设 若 如果 当 令 假设")
CLAUSE_WORDS = _words("that means leaving").union(AND, OR, CONCLUDES, EXPLAINS, VERIFIES, TAKES_BACK, ANNOUNCES)
NEGATES = _words(
    """not no never neither don't dont doesn't doesnt didn't didnt isn't isnt can't cant cannot won't wont 不 没 非
    无 不是 没有"""
)
DENIES = NEGATES | _words("false incorrect wrong impossible contradiction try whether 是否 吗 矛盾")
"""A calculation beside one of these is not claimed to be true."""
REJECTS = _words("reject rejected 舍 舍去")
"""After a root that does not fit the story."""
THAN = _words("than 比")
NO_ATTEMPT = _words(
    """idk dunno dk na n_a blank skip skipped pass unsure not_sure no_idea no_clue no_answer don't_know dont_know
    do_not_know dont_no don't_understand dont_understand don't_get dont_get didn't_get didnt_get didn't_do didnt_do
    didn't_finish didnt_finish can't_do cant_do ran_out no_time too_hard forgot help stuck confused absent 不会
    不知道 不懂 没做 没写 未作答 未答 忘了 忘记 来不及 没时间 太难 空 空着 不清楚 没学 没学过 想不出 算不出 没看懂
    看不懂 略 跳过 没思路 can't_remember cant_remember not_taught haven't_done havent_done haven't_learned
    havent_learned haven't_learnt havent_learnt"""
)

# Words beside a number.
CHANGES_A_NUMBER = _words(
    """k twice thrice double doubled triple tripled pair pairs couple root base log part parts point over under above
    below minus negative plus times than squared cubed remainder rem r recurring th rd st nd ish between
    倍 余 半 点 负 零下 分之 百分之 多 左右 以上 以下"""
).union(MULTIPLIERS, DENOMINATORS, SCALES, TENTHS, BOUNDS, OPERATORS, MORNING, AFTERNOON)
BESIDE_A_RESULT = _words("times 倍 多 part parts pairs than over").union(BOUNDS)
"""These may change a number, but a model's answer mostly has them as the question does: `3 times`, 多5个."""
TIES_TO_A_NUMBER = _words("of by from x to square 的 除")
"""After one of these, a calculation may be the end of a longer one."""
INCIDENTAL = _words("after in for over per with on at than of out_of all the each every from among into these 第 这 每")
NUMBERED = _words("day week month year step part question section group class level round game store shop case test")
AFTER_A_LABEL = _words("年级 班")
COUNTERS = frozenset(
    "个只本棵条张辆件名位台头朵支根颗粒匹把份次岁人页盒箱袋瓶组排段种道题筐桶层圈枝间艘架双副套片杯包块"
)
FILLERS = _words(
    """a an the it it's its is are was were be been will would should can could on in at of to for by as with from
    that that's thats this these there there's he she they we you i i'm im my his her their them him has have had do
    does did total all altogether together left remain remains remaining about approximately approx around roughly
    exactly only just each per get gets got need needs needed take takes cost costs unit units equal option choice
    think guess believe maybe probably pretty sure not_sure 不确定 不太确定 final result solution must it'll they'll
    he'll she'll overall ok okay um hmm lol miss sir please 是 为 有 的 了 共 一共 总 总共 还 剩 剩下 剩余 需 要
    可以 能 约 大约 大概 就 选 解 我 觉 得 认 算 出 来 想 吧 应 该 可 对 结 果 最 后 终 等 这 那 他 她 它 们 在 到
    啊 呢 呀 哦 嗯 老 师 个 只 每 各 都 才 正 好 刚 分别 整"""
)
"""These say nothing that tells one answer from another."""
HARMLESS = FILLERS | _words(
    """back change out up off old long wide tall high deep far away now make makes made pay pays paid spend spends
    spent buy buys bought use uses used go goes went give gave end ends start starts finish finishes arrive arrives
    price value number amount sum area perimeter volume length width height distance speed time mean average
    probability chance ratio fraction decimal percentage simplified simplest form lowest terms rounded nearest
    places place dp sf full whole people person kids children students pupils things items pieces ones ways money
    one worked work calculator head easy same also still first next last enough fit fits hold holds bill weighs
    weigh travels travel what how know 用 花 找 回 买 卖 付 给 走 行 做 装 放 去 会 将 已 经 现 原 价 钱 长 宽 高 重
    远 面 积 周长 体 速度 时间 平 均 数 量 合 计 完 成 束 开 始 达 满 分 分得 分成 同 学 生 式 列 比值 简 化 保 留
    四舍五入 进一法 尾 法 取 值 着 过 也 再 先 把 被 从 中 里 上 下 家 your real life positive always including 边
    边形 利息 本金 商 设 由 代 入 全"""
).union(COUNTERS, REJECTS)
"""An answer may hold these, and the words of its question and key. Any other word makes the mark unsure."""

MONTHS = _words("january february march april june july august september october november december")
"""May is left out, since it is mostly the verb."""
# In each row, the choices exclude one another. The spellings of one choice are joined by /.
_CHOICES = [
    "yes/yeah/yep/true/是的/正确/够/合格 no/nope/false/否/不对/错/错误/不能/不可以/不够/不会/不合格",
    "monday/mon/星期一/周一 tuesday/tue/tues/星期二/周二 wednesday/wed/星期三/周三 thursday/thu/thurs/星期四/周四 "
    "friday/fri/星期五/周五 saturday/sat/星期六/周六 sunday/sun/星期日/星期天/周日",
    " ".join(sorted(MONTHS)),
    "gain/profit/盈利/赚 loss/lost/亏损/亏/赔",
    "more/increase/increased/higher/greater/bigger/larger/longer/heavier/taller/rise/extra/多/增加/提高/上升/增长 "
    "less/fewer/decrease/decreased/lower/smaller/shorter/lighter/fall/少/减少/降低/下降",
    "faster/quicker/快 slower/慢",
    "cheaper/cheapest/better/best/便宜/划算/合算/优惠 dearer/expensive/worse/贵",
    "north/北 south/南 east/东 west/西 northeast/东北 northwest/西北 southeast/东南 southwest/西南",
    "odd/奇数 even/偶数",
    "prime/质数/素数 composite/合数",
    "acute/锐角/锐 right/直角 obtuse/钝角/钝 reflex/优角",
    "equilateral/等边 isosceles/等腰 scalene",
    "triangle quadrilateral pentagon hexagon heptagon octagon nonagon decagon",
    "rectangle rhombus parallelogram trapezium/trapezoid kite",
    "cuboid cylinder cone sphere prism pyramid",
    "正比例/正比 反比例/反比 不成比例",
    "red/红 blue/蓝 green/绿 yellow/黄 white/白 black/黑",
    "甲 乙 丙 丁",
    "a b c d e",
]
CHOICES = {
    spelling: (row, choice.partition("/")[0])
    for row, choices in enumerate(_CHOICES)
    for choice in choices.split()
    for spelling in choice.split("/")
}
"""Each spelling's row, and the first spelling of its choice."""
ALONE_MEANS = _table(
    "yes correct right t y 是 对 对的 没错 能 可以 会; no incorrect wrong f n x 不是 不; 正比例 正; 反比例 反"
)
TICKS_AND_CROSSES = _table("yes √ ✓ ✔ ☑ ✅; no × ✗ ✘ ✕ ✖ ❌ x X")
"""What a word means when it is the whole answer."""

MATHEMATICAL = _words("pi infty").union(FUNCTION_NAMES, SQUARE_ROOT)
MAY_BE_A_SIGN = _words("x X C P A R % of 的 to out_of 次方 派 倍 twice").union(
    MATHEMATICAL, OPERATORS, RAISES, EITHER_SIGN, RELATIONS, GIVES, BOUNDS, REMAINDER
)
PHRASES = MAY_BE_A_SIGN.union(
    *(NOT_NUMBERS, RECURRING, NEGATIVE, BELOW_ZERO, MORNING, AFTERNOON, CLOCK_WORDS, CLOCK_SHARES, POWERS, PERCENT),
    *(
        CLAUSE_WORDS,
        REJECTS,
        SUPPOSES,
        DENIES,
        CHANGES_A_NUMBER,
        INCIDENTAL,
        HARMLESS,
        CHOICES,
        ALONE_MEANS,
        ("多少", "一半"),
    ),
)
"""The lexer makes one token of each. Other Chinese is a token for each character."""
