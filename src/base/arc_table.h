/*
 * Counts of calls, kept by one thread. The counting stubs do in machine code what this header does
 * in C, and the -pg runtime includes it, so it depends on nothing.
 *
 * A table is ready when it is all zeros. It holds offsets and no pointers, so another process can
 * read it, and only the pages in use are ever touched. A signal handler may use the table that it
 * interrupted. That can leave two arcs with one key, so readers must add equal arcs up.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	ARC_BUCKETS = 1 << 16,
	ARC_HASH_FACTOR = 0x9e37,
	ARC_CAPACITY = 1000000,
};

struct arc_key {
	uint64_t from; /* a return address */
	uint64_t to;   /* the callee, as an address, */
	uint32_t tag;  /* or as a number. One of the two must not be 0 */
} __attribute__((packed, aligned(4)));

struct arc {
	uint64_t count;
	struct arc_key key;
	uint32_t next; /* in its bucket */
};

/** Arcs go by their offset in the table. 0 ends a chain, and leads to an arc that no key matches.
 */
struct arc_bucket {
	uint32_t latest; /* the one last asked for, so that a crowded bucket is seldom searched */
	uint32_t first;
};

struct arc_table {
	struct arc overflow; /* counts the calls for which there was no room */
	uint32_t used;       /* may pass ARC_CAPACITY */
	uint32_t spare[7];   /* for the table's owner; it also aligns the arcs to cache lines */
	struct arc_bucket buckets[ARC_BUCKETS];
	struct arc arcs[ARC_CAPACITY];
};

/** The low bits of return addresses are well spread already, so a stub needs only one addition. */
static inline uint32_t arc_hash(struct arc_key key)
{
	return (key.from + (key.to + key.tag) * ARC_HASH_FACTOR) % ARC_BUCKETS;
}

static inline struct arc *arc_table_at(struct arc_table *table, uint32_t offset)
{
	return (struct arc *)((char *)table + offset);
}

static inline bool arc_matches(const struct arc *arc, struct arc_key key)
{
	return arc->key.from == key.from && arc->key.to == key.to && arc->key.tag == key.tag;
}

/** Gives the new arc's offset, or 0 if the table is full. */
static inline uint32_t arc_table_add(struct arc_table *table, struct arc_bucket *bucket,
                                     struct arc_key key)
{
	if (table->used >= ARC_CAPACITY)
		return 0;
	uint32_t index = __atomic_fetch_add(&table->used, 1, __ATOMIC_RELAXED);
	if (index >= ARC_CAPACITY)
		return 0;
	uint32_t offset = offsetof(struct arc_table, arcs) + index * sizeof(struct arc);
	table->arcs[index].key = key;
	table->arcs[index].next = bucket->first;
	__atomic_store_n(&bucket->first, offset, __ATOMIC_RELEASE);
	return offset;
}

/** The arc whose count stands for `key`: a new one if need be, or `overflow` if there is no room.
 */
static inline struct arc *arc_table_find(struct arc_table *table, struct arc_key key)
{
	struct arc_bucket *bucket = &table->buckets[arc_hash(key)];
	struct arc *latest =
	        arc_table_at(table, __atomic_load_n(&bucket->latest, __ATOMIC_RELAXED));
	if (__builtin_expect(arc_matches(latest, key), 1))
		return latest;
	uint32_t offset = __atomic_load_n(&bucket->first, __ATOMIC_ACQUIRE);
	while (offset && !arc_matches(arc_table_at(table, offset), key))
		offset = arc_table_at(table, offset)->next;
	if (!offset)
		offset = arc_table_add(table, bucket, key);
	__atomic_store_n(&bucket->latest, offset, __ATOMIC_RELEASE);
	return arc_table_at(table, offset);
}

/** How many of `arcs` are in use. One with a count of 0 may be unfinished: skip it. */
static inline uint32_t arc_table_size(const struct arc_table *table)
{
	uint32_t used = __atomic_load_n(&table->used, __ATOMIC_RELAXED);
	return used < ARC_CAPACITY ? used : ARC_CAPACITY;
}

/** Empties a table that no thread is using, in time that follows its size. */
static inline void arc_table_clear(struct arc_table *table)
{
	for (uint32_t i = arc_table_size(table); i-- > 0;) {
		table->buckets[arc_hash(table->arcs[i].key)] = (struct arc_bucket){0};
		table->arcs[i] = (struct arc){0};
	}
	table->overflow.count = table->used = 0;
}
