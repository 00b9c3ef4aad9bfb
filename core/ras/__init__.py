"""Reasonable suspicion in officers' narratives: classifiers, topics, decision rules and audits."""
