#include "codemap/survey.h"

/* NOT YET WRITTEN. */
void survey_go(struct codemap *map)
{
	(void)map;
}
