"""The gradebook: totals, adjustments, regrades and exports."""
