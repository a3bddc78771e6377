"""The figures of a dataset, with their charts as text and for a notebook."""
from typing import Any

TITLES = {"heaps": "heaps in a position", "sizes": "sizes of heaps", "sums": "nim-sums", "winning_moves": "winning moves"}
LONGEST_BAR = 30


class Stats(dict[str, Any]):
    """The object that `nimsum stats --to jsonl` prints. It shows itself with bar charts, in a notebook too."""

    def _counts(self) -> list[tuple[str, str]]:
        counts = [(name, f"{value:,}") for name, value in self.items() if type(value) is int]
        return counts + [("estimated", "yes")] if self["estimated"] else counts

    def _charts(self) -> list[tuple[str, list[tuple[str, int, float]]]]:
        """Each title with its bars: the range, the count, and that as a share of the largest."""
        charts = []
        for name, bars in self["charts"].items():
            largest = max([1, *(bar["count"] for bar in bars)])
            spans = [f"{bar['low']}" + f"..{bar['high']}" * (bar["high"] > bar["low"]) for bar in bars]
            rows = [(span, bar["count"], bar["count"] / largest) for span, bar in zip(spans, bars)]
            charts.append((TITLES.get(name, name), rows))
        return charts

    def __str__(self) -> str:
        lines = [f"{name} {count}" for name, count in self._counts()]
        for title, bars in self._charts():
            width = max([0, *(len(span) for span, _, _ in bars)])
            lines += ["", title, *(f"  {span:>{width}} {'#' * round(share * LONGEST_BAR):{LONGEST_BAR}} {count:,}"
                                   for span, count, share in bars)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def table(title: str, rows: list[tuple[str, ...]]) -> str:
            body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
            return f"<table><caption><b>{title}</b></caption>{body}</table>"

        def bar(share: float) -> str:
            return f'<svg width="120" height="12"><rect width="{120 * share:.1f}" height="12" fill="#4c78a8"/></svg>'

        tables = [table("counts", [*self._counts()])]
        for title, bars in self._charts():
            tables.append(table(title, [(span, bar(share), f"{count:,}") for span, count, share in bars]))
        return f'<div style="display:flex;flex-wrap:wrap;gap:2em;align-items:flex-start">{"".join(tables)}</div>'
