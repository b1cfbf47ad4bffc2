#include "formats/page/assets.h"

const char *asset_text(const char *name)
{
	const struct asset *asset = viewer_assets;
	while (!equal(asset->name, name))
		asset++;
	return asset->text;
}
