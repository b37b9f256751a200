# `make test` runs this too, but judges no times.

NEEDS.test-cluster := cluster

.PHONY: test-cluster
test-cluster: programs sdk $(NODE_MODULES) ## Take a cluster through its failures, and judge how soon it recovers
	@HOLDFAST_CLUSTER_TIMED=1 $(call run_tests,tests/cluster/failover.test.mjs)
