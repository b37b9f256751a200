// `holdfast import`: copies the rooms and event logs of one server's store into a cluster's Redis.
//
// The store stays as it is. A room that the cluster already has is left alone, so an import that
// was cut short can be run again.
#pragma once

// Takes the arguments after `import`, and returns the exit status.
int import_run(int count, char **arguments);
