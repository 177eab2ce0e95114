"""The public documents that rules cite."""


def langref(section: str) -> str:
    return f"https://llvm.org/docs/LangRef.html#{section}"


def transform_metadata(section: str) -> str:
    return f"https://llvm.org/docs/TransformMetadata.html#{section}"


def review(name: str) -> str:
    """A Phabricator review, such as `D80750`."""
    return f"https://reviews.llvm.org/{name}"


def issue(number: int) -> str:
    return f"https://github.com/llvm/llvm-project/issues/{number}"


def pull_request(number: int) -> str:
    return f"https://github.com/llvm/llvm-project/pull/{number}"


def implementation(path: str) -> str:
    """For a rule that LLVM states nowhere but in its code."""
    return f"https://github.com/llvm/llvm-project/blob/release/22.x/llvm/lib/{path}"
