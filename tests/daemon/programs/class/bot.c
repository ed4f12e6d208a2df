// Takes the first free cell. It is C++ too.
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[4096];
    int cell = 0;
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "BOARD", 5)) cell = (int)(strchr(line, '-') ? strchr(line, '-') - line - 6 : 0);
        if (!strncmp(line, "TURN", 4)) printf("MOVE %d %d\n", cell / 4, cell % 4);
        fflush(stdout);
    }
}
