from handweb.demo.cast import Cast


def fill(cast: Cast) -> None:
    pass
