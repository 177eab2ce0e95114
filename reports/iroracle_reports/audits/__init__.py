"""Stored audits of loop pragmas, as text, HTML, SARIF and diffs."""
