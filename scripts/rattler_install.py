"""Create or update a conda environment on a machine that has no conda installer."""

import argparse
import asyncio
from pathlib import Path

import rattler


async def install(prefix: Path, channel: str, specs: list[str]) -> None:
    installed = [rattler.PrefixRecord.from_path(p) for p in prefix.glob("conda-meta/*.json")]
    records = await rattler.solve(
        [channel],
        specs,
        # Preferring what is installed keeps one new package from upgrading all the others.
        locked_packages=installed,
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, target_prefix=prefix, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("--channel", required=True)
    parser.add_argument("specs", nargs="+")
    args = parser.parse_args()
    asyncio.run(install(args.prefix, args.channel, args.specs))


if __name__ == "__main__":
    main()
