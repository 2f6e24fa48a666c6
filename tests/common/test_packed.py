from avito_parser.common.packed import PackedIndex


def test_keys_that_share_a_bucket_or_hold_one_another_stay_apart():
    keys = [f"Я{number}" for number in range(0, 100_000, 2)]
    index = PackedIndex(keys)
    assert [index.get(key) for key in keys] == list(range(len(keys)))
    assert not any(f"Я{number}" in index or str(number - 1) in index for number in range(1, 100_000, 2))
