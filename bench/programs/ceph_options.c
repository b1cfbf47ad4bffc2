/* Sets and reads options of Ceph's client, which never connects: work in a huge C++ library. */
#include <stddef.h>
#include <time.h>

int rados_create(void **cluster, const char *user);
int rados_conf_set(void *cluster, const char *option, const char *value);
int rados_conf_get(void *cluster, const char *option, char *value, size_t size);
void rados_shutdown(void *cluster);

int main(void)
{
	static const char *const options[] = {"osd_max_backfills", "debug_ms", "client_oc_size"};
	while (clock() < 3 * CLOCKS_PER_SEC) {
		void *cluster;
		char value[64];
		if (rados_create(&cluster, NULL) != 0)
			return 1;
		for (size_t i = 0; i < 300; i++) {
			rados_conf_set(cluster, options[i % 3], i % 2 ? "0" : "1");
			rados_conf_get(cluster, options[i % 3], value, sizeof(value));
		}
		rados_shutdown(cluster);
	}
	return 0;
}
