"""What `obverse init` wrote."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from obverse.core.words import counted, listed
from obverse.formats.features.rules import FeatureRule
from obverse.reporting.printable import as_text
from obverse.reporting.summary import MOST_ROWS, paragraphs


@dataclass(frozen=True, repr=False)
class StartingFeatures:
    """The `rules` that `init` wrote to `path` from some `models`, and `notes` on them."""

    path: Path
    models: int
    rules: tuple[FeatureRule, ...]
    notes: tuple[str, ...]

    @property
    def features(self) -> dict[str, list[str]]:
        """Each feature's patterns of variable names."""
        patterns: dict[str, list[str]] = {}
        for rule in self.rules:
            patterns.setdefault(rule.feature, []).append(rule.variable)
        return patterns

    def to_dict(self) -> dict[str, Any]:
        """Return what `obverse init --json` prints."""
        return {
            "path": str(self.path),
            "models": self.models,
            "features": self.features,
            "notes": list(self.notes),
        }

    @as_text
    def __repr__(self) -> str:
        features = self.features
        shown = list(features)[:MOST_ROWS]
        width = max(map(len, shown))
        lines = [
            f"Wrote {self.path}, with {counted(len(features), 'feature')} "
            f"from {counted(self.models, 'model')}:",
            *(f"  {name:<{width}}  {listed(features[name])}" for name in shown),
        ]
        if len(features) > len(shown):
            lines.append(f"  ... and {len(features) - len(shown):,} more")
        return paragraphs(lines, self.notes)
