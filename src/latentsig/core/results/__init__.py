"""What each analysis found. Tables are DataFrames whose columns the manual lists."""
