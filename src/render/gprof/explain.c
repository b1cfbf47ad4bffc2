#include "render/gprof/listings.h"

static const char *source_of_totals(const struct page *page)
{
	switch (page->graph->profile.run.callers_from) {
	case CALLERS_FROM_STACKS:
		return " Callers' times are measured: each sample holds its whole stack.\n";
	case CALLERS_FROM_ARCS:
		return " Callers' times are measured for each arc. How an arc's time divides\n"
		       " into self and children is an estimate.\n";
	case CALLERS_ESTIMATED:
		return " Callers' times are estimates. The profile does not tell on whose behalf\n"
		       " a sample was taken, so all calls of a function are taken to cost the\n"
		       " same. 'truprof record --calls' measures them.\n";
	default:
		return " The profile does not tell the times of callers.\n";
	}
}

void explain_flat_profile(const struct page *page)
{
	fputs("\n"
	      " Each row is a function, from the dearest to the cheapest.\n"
	      "\n"
	      " % time      its share of all the samples\n"
	      " cumulative  the self times down to this row, added up\n"
	      " self        time in its own code, without what it calls\n"
	      " calls       how often other functions called it; blank if none were counted\n"
	      " self/call   its own time for an average call\n"
	      " total/call  the same, with what it calls\n"
	      "\n",
	      page->out);
	fputs(source_of_totals(page), page->out);
}

void explain_call_graph(const struct page *page)
{
	fputs("\n"
	      " An entry is about the function on the line that starts with a number.\n"
	      " Its callers stand above that line, and its callees below.\n"
	      "\n"
	      " On the function's own line:\n"
	      "   % time    its share of all the time, with what it calls\n"
	      "   self      time in its own code\n"
	      "   children  time in what it calls\n"
	      "   called    calls from other functions; after a +, calls from itself\n"
	      "\n"
	      " On the line of a caller or a callee:\n"
	      "   self, children  the part of the callee's times that falls to this caller\n"
	      "   called          the calls between the two, out of all that others made to\n"
	      "                   the callee; 0 where no call was counted\n"
	      "\n"
	      " <spontaneous> stands where no caller is known. A number in round brackets\n"
	      " is that of an entry which the options leave out.\n"
	      "\n",
	      page->out);
	fputs(" Functions that call each other in a circle form a cycle. Its own entry lists\n"
	      " its members, and counts the calls into it and, after a +, those within it.\n"
	      " Calls within a cycle show no times.\n"
	      "\n",
	      page->out);
	fputs(source_of_totals(page), page->out);
}
