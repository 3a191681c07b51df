"""Prints the table for docs/performance.md."""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from controls import ROBOTS, control_figures
from desks import desk_figures
from fields import QUERIES, field_figures
from harness import Store
from isolation import Felt, among_few, among_large, among_many, upload_and_withdrawal_seconds
from scale import MODES, claim_millis_when_almost_empty, claim_millis_when_full, figures, removal
from spare import spare_figures
from throughput import cycles_per_second
from upgrade import CASES, upgrade_figures
from window import frames_under_load, launch_and_idle

READS = (
    "Queues page",
    "Slowest page of transactions",
    "Page sorted by another column",
    "30-day chart",
)


def row(work: str, result: str, target: str, met: bool) -> None:
    print(f"| {work} | {result} | {target} | {'met' if met else '**missed**'} |", flush=True)


def print_throughput(folder: Path, earlier: Path | None) -> None:
    rates = cycles_per_second(folder, earlier)
    for clients, rate in rates.items() if earlier else ():
        share = rate["Worktray"] / rate["Earlier"]
        result = f"{share:.2f}x its {rate['Earlier']:,.0f}/s"
        row(f"Beside the earlier build, {clients} at once", result, "at least 0.85x", share >= 0.85)
    for clients, peer, share in (
        (32, "PostgreSQL", 1),
        (32, "beanstalkd", 1),
        (1, "PostgreSQL", 0.5),
    ):
        ours, theirs = rates[clients]["Worktray"], rates[clients][peer]
        result = f"{ours:,.0f}/s; {peer} {theirs:,.0f}/s ({ours / theirs:.2f}x)"
        if peer == "PostgreSQL":
            result += f"; Redis {rates[clients]['Redis']:,.0f}/s"
        work = f"Add, claim, complete, {clients} at once"
        row(work, result, f"at least {share}x {peer}", ours >= share * theirs)


def print_scale(folder: Path, full: Store) -> None:
    small, large = figures(Store(folder / "small"), 10_000), figures(full, 1_000_000)
    times = large["upload"] / large["bare import"]
    result = f"{large['upload']:.1f} s ({times:.1f}x `sqlite3 .import`)"
    row("Upload of 1M rows", result, "at most 8x", times <= 8)
    for job in ("upload", "export"):
        memory = large[f"{job} MB"]
        result = f"{memory:.0f} MB, over {large[job]:.0f} s"
        row(f"Memory of a 1M-row {job}", result, "under 150 MB", memory < 150)
    row("Search with no match", f"{large['search']:.0f} ms", "about 1 s", large["search"] < 1_250)
    for job in ("upload", "search"):
        wait = large[f"{job} wait"]
        row(f"A robot's longest wait during the {job}", f"{wait:.0f} ms", "250 ms", wait <= 250)
    for read in READS:
        result = f"{large[read]:.1f} ms; {small[read]:.1f} ms at 10,000"
        met = large[read] <= min(2 * small[read], 60)
        row(f"{read} at 1M", result, "at most 2x, and about 50 ms", met)
    many = claim_millis_when_full(full, 1_000_000)
    few = claim_millis_when_almost_empty(folder / "empty")
    for mode in MODES:
        result = f"{many[mode]:.2f} ms; {few[mode]:.2f} ms among 600"
        met = many[mode] <= 1.5 * few[mode]
        row(f"Claim among 2.2M, {mode.upper()}", result, "at most 1.5x", met)


def print_fields(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        small = field_figures(Store(Path(scratch) / "small"), 100_000)
        large = field_figures(Store(Path(scratch) / "large"), 1_000_000)
    for name in QUERIES:
        times = small[name] / small[f"{name} in the shell"]
        result = f"{small[name]:.0f} ms ({times:.2f}x `sqlite3`)"
        row(f"{name}, on one of 20 fields, at 100,000", result, "at most 1.5x", times <= 1.5)
        growth = large[name] / small[name]
        result = f"{large[name]:.0f} ms ({growth:.1f}x that)"
        row("The same at 1M", result, "at most 10x", growth <= 10)
    result = f"{large['wait']:.0f} ms, over {large['Backlog'] / 1000:.1f} s"
    row(
        "A robot's longest wait while 1M amounts are added up",
        result,
        "250 ms",
        large["wait"] <= 250,
    )
    millis = large["Queues page"]
    row("Queues page at 1M, with an amount field", f"{millis:.1f} ms", "about 50 ms", millis <= 60)
    seconds = small["Convert"]
    row("Converting 100,000 amounts from text", f"{seconds:.1f} s", "under 30 s", seconds < 30)
    share = small["slim"] / small["whole"]
    row("Size of a page of slim rows", f"{share:.2f} of whole items", "under 1", share < 1)


def isolation_row(meanwhile: str, felt: Felt) -> None:
    share, wait = felt
    result = f"{share:.2f} of its rate; longest wait {wait:.0f} ms"
    row(f"Another queue's robot: {meanwhile}", result, "0.7; 250 ms", share >= 0.7 and wait <= 250)


def print_isolation(folder: Path) -> None:
    for meanwhile, felt in among_few(Store(folder / "few")):
        isolation_row(meanwhile, felt)
    felt, memory = among_large(Store(folder / "scans"))
    isolation_row("1,000 items of 500 KB change priority", felt)
    row("Memory of that, and of listing them", f"{memory:.0f} MB", "under 200 MB", memory < 200)
    upload, withdrawal = upload_and_withdrawal_seconds(Store(folder / "withdrawn"), 200_000)
    result = f"{withdrawal:.1f} s ({withdrawal / upload:.1f}x their upload)"
    row("Withdrawing 200,000 rows", result, "about 2x", withdrawal <= 2.2 * upload)


def print_desks(folder: Path) -> None:
    share, timings = desk_figures(Store(folder / "desks"))
    work = "20 desks, 200,000 items"
    row(f"{work}: 8 robots", f"{share:.2f} of their rate", "0.7", share >= 0.7)
    for reads, times in (
        ("all of a page's reads", timings.pages),
        ("the sums that follow", timings.sums),
    ):
        slow = statistics.quantiles(times, n=20)[-1]
        row(f"{work}: {reads}, 95th percentile", f"{slow:.0f} ms", "200 ms", slow < 200)


def print_controls(scratch: Path) -> None:
    for rows in (5_000, 150_000):
        plain, guarded = (
            control_figures(Store(scratch / f"control-{rows}-{is_control}"), rows, is_control)
            for is_control in (False, True)
        )
        for work in ("1 at once", f"{ROBOTS} at once", "by hand"):
            share = guarded[work] / plain[work]
            result = f"{guarded[work]:,.0f} cases/s ({share:.2f}x without)"
            row(f"Through a control, {work}, among {rows:,}", result, "0.7x", share >= 0.7)
        edit = guarded["edit"]
        row(f"An edit that needs approval, among {rows:,}", f"{edit:.1f} ms", "50 ms", edit < 50)


def print_window(store: Store) -> None:
    launch, idle = launch_and_idle(store.folder)
    row("Window launch", f"{launch:.1f} s", "about 1 s", launch < 1.25)
    row("Idle window", f"{idle:.1%} of a core", "under 1%", idle < 0.01)
    for page, (per_second, longest, rate) in frames_under_load(store).items():
        result = f"{per_second:.0f} frames/s, longest {longest:.0f} ms; robots at {rate:,.0f}/s"
        met = per_second >= 30 and longest <= 200
        row(f"{page} page, 32 robots flat out", result, "smooth: 30/s, none over 200 ms", met)


def print_removal(store: Store) -> None:
    rate, wait = removal(store)
    result = f"{wait:.0f} ms, at {rate:,.0f} items/s"
    row(
        "A robot's longest wait during automatic removal",
        result,
        "250 ms",
        rate > 0 and wait <= 250,
    )


def print_upgrade(folder: Path, earlier: Path) -> None:
    size, seconds, memory = upgrade_figures(folder, earlier)
    shutil.rmtree(folder)
    result = f"{seconds:.0f} s for {size:.1f} GB, in {memory:.0f} MB"
    row(f"Upgrade of {CASES:,} cases", result, "under 300 s", seconds < 300)


def print_spare(folder: Path) -> None:
    found = spare_figures(folder)
    shutil.rmtree(folder)
    row("Lag of the spare, at a desk's pace", f"{found['lag']:.1f} s", "2 s", found["lag"] <= 2)
    for clients in (1, 32):
        lag, share = found[f"lag {clients}"], found[f"share {clients}"]
        result = f"{lag:.1f} s behind; {share:.2f} of their rate"
        row(f"The spare, {clients} flat out", result, "5 s; 0.85", lag <= 5 and share >= 0.85)
    result = f"{found['first copy']:.0f} s, for {found['spare MB']:.0f} MB"
    row(f"First copy of {found['GB']:.1f} GB", result, "", True)
    result = f"{found['restart MB']:.2f} MB written; caught up after {found['restart']:.1f} s"
    row("A restart", result, "under 1 MB", found["restart MB"] < 1)
    row("Recovering 500,000 cases", f"{found['recovery']:.0f} s", "", True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="an earlier release build of `worktray`")
    earlier = parser.parse_args().beside
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        Path(scratch).chmod(0o711)
        print("| Work | Measured | Target | |\n|---|---|---|---|")
        print_throughput(Path(scratch), earlier)
        if earlier:
            print_upgrade(Path(scratch) / "upgraded", earlier)
        print_isolation(Path(scratch))
        print_spare(Path(scratch) / "spare")
        print_desks(Path(scratch))
        print_fields(Path(scratch))
        print_controls(Path(scratch))
        largest = Store(Path(scratch) / "large")
        print_scale(Path(scratch), largest)
        print_window(largest)
        # Its change of Lock by goes on in the background, so no idle window can follow it.
        for meanwhile, felt in among_many(largest):
            isolation_row(meanwhile, felt)
        print_removal(largest)


if __name__ == "__main__":
    main()
