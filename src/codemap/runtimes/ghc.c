#include "codemap/survey.h"

/* NOT YET WRITTEN. */
void survey_ghc(struct codemap *map)
{
	(void)map;
}
