"""The experiments of "Natural Language to Code Using Transformers", on CoNaLa."""
