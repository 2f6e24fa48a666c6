from concurrent.futures import ThreadPoolExecutor

from avito_parser.common.files import writing_whole


def test_two_threads_can_write_one_file(tmp_path):
    path = tmp_path / "shops.xlsx"

    def write_meanwhile():
        with writing_whole(path) as file:
            file.write(b"the other")

    with writing_whole(path) as file, ThreadPoolExecutor() as pool:
        file.write(b"last")
        pool.submit(write_meanwhile).result()
    assert path.read_bytes() == b"last"
