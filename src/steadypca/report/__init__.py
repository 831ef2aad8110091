"""What a fit found, as a record for programs, a summary for people and tables for files."""

from steadypca.report.findings import Findings, collect_findings
from steadypca.report.summary import format_summary
from steadypca.report.tables import loadings_table, scores_table

__all__ = ["Findings", "collect_findings", "format_summary", "loadings_table", "scores_table"]
