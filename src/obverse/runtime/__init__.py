"""Threads, the cluster, compiled code and limits on time."""
