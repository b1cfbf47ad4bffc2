/* A treap by address. After a fork, parent and child share each node until one of them changes it.
 */
#include "process/space.h"

#include "base/index.h"

struct space_node {
	struct mapping mapping;
	struct space_node *below, *above;
	uint32_t priority; /* no less than its children's */
	uint32_t users;
};

static struct space_node *share(struct space_node *node)
{
	if (node)
		node->users++;
	return node;
}

static void release(struct space_node *root)
{
	AUTO(vec_deinit) VEC(struct space_node *) later = {0};
	for (struct space_node *node = root; node || later.count;) {
		if (!node || --node->users) {
			node = later.count ? later.at[--later.count] : NULL;
			continue;
		}
		AUTO(free) struct space_node *unused = node;
		if (unused->above)
			vec_push(&later, unused->above);
		node = unused->below;
	}
}

static struct space_node *node_for(struct mapping mapping)
{
	struct space_node *node = NEW(struct space_node);
	/* With the node's own address, no file can choose its priority. */
	*node = (struct space_node){mapping, .priority = hash_pair(mapping.start, (uintptr_t)node),
	                            .users = 1};
	return node;
}

/* Trades one use of `node` for a node that nobody else uses. */
static struct space_node *make_own(struct space_node *node)
{
	if (node->users == 1)
		return node;
	node->users--;
	struct space_node *copy = NEW(struct space_node);
	*copy = (struct space_node){node->mapping, share(node->below), share(node->above),
	                            node->priority, 1};
	return copy;
}

/* Leaves in *tree what starts below `address`, and gives the rest. */
static struct space_node *split_off(struct space_node **tree, uint64_t address)
{
	struct space_node *rest, **low = tree, **high = &rest;
	for (struct space_node *node = *tree; node;) {
		node = make_own(node);
		if (node->mapping.start < address) {
			*low = node;
			node = *(low = &node->above);
		} else {
			*high = node;
			node = *(high = &node->below);
		}
	}
	*low = *high = NULL;
	return rest;
}

/* All of `high` must lie above all of *tree. */
static void append(struct space_node **tree, struct space_node *high)
{
	struct space_node *low = *tree;
	while (low && high) {
		if (low->priority >= high->priority) {
			*tree = make_own(low);
			low = *(tree = &(*tree)->above);
		} else {
			*tree = make_own(high);
			high = *(tree = &(*tree)->below);
		}
	}
	*tree = low ? low : high;
}

void space_map(struct address_space *space, struct mapping mapping)
{
	if (mapping.end <= mapping.start)
		return;
	const struct mapping *first = space_find(space, mapping.start);
	const struct mapping *last = space_find(space, mapping.end - 1);
	struct mapping pieces[] = {first ? *first : mapping, mapping, last ? *last : mapping};
	pieces[0].end = mapping.start;
	pieces[2].start = mapping.end;

	struct space_node *above = split_off(&space->root, mapping.end);
	release(split_off(&space->root, pieces[0].start));
	for (size_t i = 0; i < COUNT_OF(pieces); i++)
		if (pieces[i].start < pieces[i].end)
			append(&space->root, node_for(pieces[i]));
	append(&space->root, above);
}

void space_copy(struct address_space *space, const struct address_space *from)
{
	struct space_node *old = space->root;
	space->root = share(from->root);
	release(old);
}

void space_deinit(struct address_space *space)
{
	release(TAKE(space->root));
}

const struct mapping *space_find(const struct address_space *space, uint64_t address)
{
	const struct space_node *node = space->root;
	while (node && address - node->mapping.start >= node->mapping.end - node->mapping.start)
		node = address < node->mapping.start ? node->below : node->above;
	return node ? &node->mapping : NULL;
}

uint64_t space_top(const struct address_space *space)
{
	uint64_t top = 0;
	for (const struct space_node *node = space->root; node; node = node->above)
		top = node->mapping.start;
	return top;
}
