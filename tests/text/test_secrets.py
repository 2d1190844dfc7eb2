"""What is hidden, and what merely talks about keys."""

import json
import random
import string

import pytest

from blog_topics.text.secrets import mask_keys, mask_secrets, masked, protect
from conftest import KEY

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
PEM_HEADER = "-----BEGIN PRIVATE KEY-----"


@pytest.mark.parametrize(
    "title",
    [
        "Choosing a primary key: user_id or UUID",
        "My primary key is order_2024",
        "Redis key: user:1001",
        "Cache key = post_id",
        "The key is 80/20",
        "API key OAuth2 or JWT",
        "API key: OAuth2",
        "Token: OAuth2 vs JWT",
        "max token 128000",
        "Secret: K8s 里的配置管理",
        "密钥：RSA2048 与 Ed25519",
        "密码：bcrypt 还是 argon2",
        "密码：1Password 使用心得",
        "Password: Argon2 or bcrypt",
        "Password 101",
        "Life without a password\n2024-01-05",
        "1Password: 2024 review",
        "password_verify 的用法",
        "The password is dead",
        "Why my password is weak",
        "Why my password is terrible!",
        "Your password isn't long-lived",
        "Password: friend or foe?",
        "我的密码是我最大的弱点",
        "token 是 128000 个",
        "How my password is stored",
        "密码是如何存储的",
        "我的密码是怎么泄露的",
        "我的密码管理方案：Bitwarden",
        "sk-hynix2024 财报解读",
        "sk-hynix2024q3earnings",
        "SK-II 神仙水测评",
        "outputs/2026-12-25-sk-hynix-hbm3-stock.md",
        "outputs/2026-12-25-sk-telecom-5g-network-review-2024-2025-2.md",
        "sk-learn-pipelines-for-absolute-beginners",
        "hf_hub_download_with_resume_v2 的用法",
        "Bearer tokens-in-oauth2-explained",
        f"What {PEM_HEADER} means\n- The next title\n- And 1 more",
        f"{PEM_HEADER} and -----END PRIVATE KEY----- explained",
    ],
)
def test_a_title_comes_through_unchanged(title):
    assert (mask_keys(title), mask_secrets(title)) == (title, title)


@pytest.mark.parametrize(
    ("prefix", "alphabet", "length"),
    [
        ("sk-", HEX, 32),
        ("sk-", ALPHANUMERIC, 48),
        ("sk-", string.ascii_lowercase, 48),
        ("sk-or-v1-", HEX, 64),
        ("sk-proj-", ALPHANUMERIC + "-_", 156),
        ("sk-ant-api03-", ALPHANUMERIC + "-_", 95),
        ("ghp_", ALPHANUMERIC, 36),
        ("hf_", string.ascii_letters, 34),
        ("AIza", ALPHANUMERIC + "-_", 35),
        ("AKIA", string.ascii_uppercase + string.digits, 16),
        ("Bearer ", ALPHANUMERIC, 40),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", ALPHANUMERIC + "-_", 43),
    ],
)
def test_keys_of_every_shape_are_hidden(prefix, alphabet, length):
    chance = random.Random(0)
    for _ in range(200):
        key = prefix + "".join(chance.choices(alphabet, k=length))
        assert mask_keys(f"用{key}，好吗") == "用***，好吗"
        assert json.loads(mask_keys(json.dumps(f"a\n{key}\nb"))) == "a\n***\nb"


@pytest.mark.parametrize("gap", ["\n", "\r\n", " ", "\\n"])
def test_a_private_key_is_hidden_and_what_follows_is_not(gap):
    pem = gap.join([PEM_HEADER, "Ab1/" * 16, "Cd2+" * 16, "Ef3=", "-----END PRIVATE KEY-----"])
    assert mask_keys(f"before {pem}\n- after") == "before ***\n- after"


def test_the_configured_key_is_hidden_whatever_its_shape():
    for key in ("open-sesame", "open-sesame-2", "lm-studio"):
        protect(key)
    assert mask_keys("open-sesame-2 in lm-studio") == "*** in lm-studio"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("我的密码是{}", "abc123"),
        ("我的邮箱密码是{}，别忘了", "zhima@kaimen"),
        ("密码是 {} 别告诉别人", "Hunter2"),
        ("密码是{}", "let!mein"),
        ("密码：{} 帮我记住", "abc123"),
        ("密码 {}", "abc123"),
        ("密码：{} 帮我记住", "Abc123"),
        ("wifi密码{}别忘了", "88886666"),
        ("验证码是 {}。", "493817"),
        ("我的 key 是 {}", "abc123xyz"),
        ("my password is {} so remember it", "letmein1"),
        ("My secret password is {}.", "password123"),
        ("the wifi password is {}, thanks", "Tr0ub4dor&3"),
        ("password: {}", "Hunter22"),
        ('{{"password": "{}"}}', "hunter2"),
        ("DB_PASSWORD={} ./start", "let_me_in"),
        ("my api key is {} ok", "Zx81kQ77"),
        ("token: {}", "a8f3k29dj3"),
        ("api key {} for the blog", "3f9a1c0b7d2e4f6a8b5c"),
        ("https://me:{}@example.com", "pw"),
    ],
)
def test_a_stated_secret_is_hidden_once(sentence, secret):
    hidden = sentence.format("***")
    assert (mask_secrets(sentence.format(secret)), mask_secrets(hidden)) == (hidden, hidden)


def test_nested_values_are_masked_in_a_copy():
    value = {"a": [f"x\n{KEY}", {KEY: (1, None, True)}]}
    assert masked(value) == {"a": ["x\n***", {"***": [1, None, True]}]}
    assert KEY in value["a"][0]


def test_the_file_that_is_named_exists(blog):
    result = blog.json("generate", "SK Hynix HBM3 stock")
    assert (blog.root / result.json["output"]).is_file()
