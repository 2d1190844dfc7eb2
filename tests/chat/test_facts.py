import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.chat.facts import changes_for, facts_in, request_in, to_forget

SAVED = {"name": "小王", "language": "English", "interests": ["科技", "chess"]}


@pytest.mark.parametrize(
    ("message", "saved"),
    [
        ("说中文", {"language": "中文"}),
        ("请用英文", {"language": "English"}),
        ("以后跟我说英语吧", {"language": "English"}),
        ("我对摄影感兴趣", {"interests": ["摄影"]}),
        ("我最近对AI绘画很有兴趣", {"interests": ["AI绘画"]}),
        ("叫我小王，我喜欢聊科技", {"name": "小王", "interests": ["科技"]}),
        ("叫我小王 我喜欢聊科技", {"name": "小王", "interests": ["科技"]}),
        ("我叫小明，今年大二", {"name": "小明"}),
        ("我叫张伟，喜欢写作和跑步。你呢？", {"name": "张伟", "interests": ["写作", "跑步"]}),
        ("大家都叫我胖虎", {"name": "胖虎"}),
        ("别忘了我喜欢咖啡", {"interests": ["咖啡"]}),
        ("我主要写育儿", {"interests": ["育儿"]}),
        ("I blog about personal finance", {"interests": ["personal finance"]}),
        ("我喜欢酒吧", {"interests": ["酒吧"]}),
        ("我叫王小明", {"name": "王小明"}),
        ("叫我土豆就好", {"name": "土豆"}),
        ("别叫我老王，叫我 Tom 吧", {"name": "Tom"}),
        ("我不关注股票，但我喜欢基金", {"interests": ["基金"]}),
        (
            "Hi, call me Sam and I like cats, dogs and tea.",
            {"name": "Sam", "interests": ["cats", "dogs", "tea"]},
        ),
        ("我的名字是张伟", {"name": "张伟"}),
        ("你好，我是老王", {"name": "老王"}),
        ("记住：我喜欢跑步", {"interests": ["跑步"]}),
        ("我的爱好是跑步、和平精英", {"interests": ["跑步", "和平精英"]}),
        ("我喜欢科技类的话题", {"interests": ["科技"]}),
        ("我喜欢摄影，有什么选题吗？", {"interests": ["摄影"]}),
        ("Hello, my name is Sam. What can you do?", {"name": "Sam"}),
        ("I like to write about travel", {"interests": ["travel"]}),
        ("我叫欧阳娜娜", {"name": "欧阳娜娜"}),
        ("我感兴趣的是理财", {"interests": ["理财"]}),
        ("English please", {"language": "English"}),
        ("speak English", {"language": "English"}),
        ("my name is alice", {"name": "alice"}),
        ("I’m really interested in machine learning", {"interests": ["machine learning"]}),
        ("Please reply in Chinese", {"language": "中文"}),
    ],
)
def test_statements_are_saved(message, saved):
    assert changes_for(facts_in(message), {}) == saved


@pytest.mark.parametrize(
    "message",
    [
        "别叫我老王",
        "我不关注股票",
        "我对股票不感兴趣",
        "我叫什么名字？",
        "你喜欢聊科技吗",
        "我喜欢什么",
        "叫我怎么办",
        "叫我起床",
        "我叫了外卖",
        "我叫外卖",
        "我叫车",
        "妈妈叫我回家吃饭",
        "这叫我很为难",
        "你会说中文吗",
        "用英文怎么说",
        "说中文的人很多",
        "他说，叫我老王",
        "如果我喜欢摄影，该写什么",
        "我喜欢你",
        "我喜欢第二个",
        "我喜欢最后一个",
        "我喜欢简洁",
        "I like short answers",
        "我喜欢这个选题",
        "我喜欢的书丢了",
        "我朋友喜欢摄影",
        "我是老师",
        "我以前喜欢摄影",
        "我关注了他",
        "call me later",
        "Call me crazy, but it works",
        "call me a taxi",
        "I like it",
        "I like your idea",
        "Do I like cats?",
        "I don't like sports",
        "I'd like five topics",
        "I love how this works",
        "don't call me Bob",
        "Call Me Maybe",
        "小李：大家好，叫我老李",
        "Tom: hi all, call me Tommy",
        "[Ann 09:30] I love baking",
        "我是张伟",
    ],
)
def test_anything_else_saves_nothing(message):
    assert changes_for(facts_in(message), {}) == {}


def test_a_denial_removes_only_what_it_names():
    saved = {"name": "小王", "interests": ["股票", "科技"]}
    assert changes_for(facts_in("别叫我老王，我不再关注股票了"), saved) == {"interests": ["科技"]}
    assert changes_for(facts_in("别叫我小王"), saved) == {"name": None}


@pytest.mark.parametrize(
    ("kind", "messages"),
    {
        "greeting": ["你好", "你好，在吗？", "Hi there!", "good morning"],
        "own_name": ["我叫什么名字？", "你还记得我的名字吗", "Hi, what's my name?"],
        "remembered": ["你记得我什么", "你还记得我吗？", "我的兴趣是什么", "What do you remember about me?"],
        "last_said": [
            "我刚才说了什么",
            "继续刚才的话题",
            "刚才说的那个话题，继续聊聊",
            "我们上次聊到哪了？",
            "What did I just say?",
            "let's continue",
        ],
        "forget_everything": [
            "忘掉一切",
            "把所有东西都忘了吧",
            "清空记忆",
            "Please forget everything about me.",
        ],
        "": [
            "我忘记带钥匙了",
            "忘记密码怎么办",
            "你知道什么是向量吗",
            "forget it",
            "I'm tired",
            "我是老师",
            "采纳第一个",
        ],
    }.items(),
)
def test_requests(kind, messages):
    assert {message: request_in(message)[0] for message in messages} == dict.fromkeys(messages, kind)


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("把我的名字忘了吧", ["小王"]),
        ("请忘记我叫小王", ["小王"]),
        ("忘掉我喜欢科技", ["科技"]),
        ("忘掉我的兴趣", ["科技", "chess"]),
        ("忘掉我的语言偏好", ["English"]),
        ("删除我的名字", ["小王"]),
        ("Forget my name", ["小王"]),
        ("forget that I like chess", ["chess"]),
        ("forget everything about chess", ["chess"]),
        ("忘掉关于科技的一切", ["科技"]),
        ("forget about SEO", []),
    ],
)
def test_what_is_to_be_forgotten(message, values):
    kind, target = request_in(message)
    assert (kind, [fact.value for fact in to_forget(target, SAVED)]) == ("forget", values)


PIECES = [
    "我",
    "叫",
    "喜欢",
    "不",
    "聊",
    "和",
    "小王",
    "忘掉",
    "，",
    "？",
    " ",
    '"',
    "I like",
    "call me",
    "I'm",
    "x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_whatever_is_saved_is_in_the_message(message):
    to_forget(request_in(message)[1], SAVED)
    assert all(fact.value and fact.value in message for fact in facts_in(message))
